PRAGMA application_id=1735224180;
PRAGMA user_version=1;
BEGIN TRANSACTION;
CREATE TABLE contracts (key INTEGER PRIMARY KEY, fact TEXT NOT NULL);
INSERT INTO "contracts" VALUES(543721384837125,'{"Contract":{"job":{"id":262246408126469,"submitted":1799077893456776697,"cores":1,"estimate":3600000000000,"user":"ana","access":{"user":"ana"},"value":9223372036854.775807,"bid":10,"retries":5},"attempt":1,"resource":{"name":"desk","cores":2,"memory":25273532416,"cost":1},"price":1,"mechanism":"auction","best_offer":true,"handling":{"taken_up":1799077893457280829,"answered":1799077893457300699}},"Broker":"broker@hub-ee8359a9","Request":"c-902039cd-7e04-419f-880f-1b235a6670c8","Result":null}');
COMMIT;
