package store

import (
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
)

// Times are nanoseconds since 1970, and money is in millionths of a credit.
var hubSchema = schema{`
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE members (name TEXT PRIMARY KEY COLLATE NOCASE, role TEXT NOT NULL, node TEXT, peer TEXT) WITHOUT ROWID;
-- A secret that expires is an invitation, and any other a login.
CREATE TABLE secrets (hash TEXT PRIMARY KEY, name TEXT NOT NULL, role TEXT NOT NULL, expires INTEGER NOT NULL) WITHOUT ROWID;

-- A job's tasks are those with ids from first to last.
CREATE TABLE jobs (
	id INTEGER PRIMARY KEY AUTOINCREMENT, user TEXT NOT NULL, key TEXT, name TEXT NOT NULL,
	first INTEGER NOT NULL, last INTEGER NOT NULL, array TEXT, submitted INTEGER NOT NULL, ended INTEGER,
	inputs TEXT NOT NULL, inputs_sha256 TEXT NOT NULL, submission TEXT NOT NULL,
	UNIQUE (user, key));
CREATE INDEX jobs_by_end ON jobs (ended);
CREATE TABLE tasks (
	id INTEGER PRIMARY KEY, state TEXT NOT NULL DEFAULT 'waiting', price INTEGER NOT NULL DEFAULT 0,
	cancelled INTEGER NOT NULL DEFAULT 0, attempt INTEGER NOT NULL DEFAULT 0, retries INTEGER NOT NULL DEFAULT 0,
	runs INTEGER NOT NULL DEFAULT 0, node TEXT NOT NULL DEFAULT '', started INTEGER NOT NULL DEFAULT 0, ended INTEGER NOT NULL DEFAULT 0,
	exit_code INTEGER, reason TEXT NOT NULL DEFAULT '', files INTEGER NOT NULL DEFAULT 0, printed INTEGER NOT NULL DEFAULT 0,
	unkept TEXT NOT NULL DEFAULT '',
	deals TEXT, output TEXT);

-- The ledger. Its key lets a task be charged only once.
CREATE TABLE charges (task INTEGER PRIMARY KEY, at INTEGER NOT NULL, payer TEXT NOT NULL, payee TEXT NOT NULL, amount INTEGER NOT NULL);
-- The charges that are owed to other hubs, numbered so that each can ask for those that it lacks.
CREATE TABLE clearings (number INTEGER PRIMARY KEY, task INTEGER NOT NULL, worker TEXT NOT NULL);
CREATE TABLE grants (at INTEGER NOT NULL, payee TEXT NOT NULL, amount INTEGER NOT NULL);
`}

// Hub is a hub's store. It is safe for concurrent use. A method that changes it returns once the change
// is on the disk, except those of its queue.
type Hub struct {
	*database
	queue
}

// OpenHub opens a store or, unless one is expected there, makes it. It calls trouble when queued
// changes begin to fail, and with nil when they have been stored after all.
func OpenHub(path string, expected bool, trouble func(error)) (*Hub, error) {
	d, err := open(path, hubSchema, expected)
	if err != nil {
		return nil, err
	}
	h := &Hub{database: d}
	h.start(d, trouble)
	return h, nil
}

// Close makes one last attempt to store what is queued.
func (h *Hub) Close() {
	h.stop()
	h.close()
}

// Setting reads a setting into value, which it leaves alone if there is none.
func (h *Hub) Setting(name string, value any) error {
	_, err := collect(h.database, func(*struct{}) []any { return []any{asJSON{value}} }, "SELECT value FROM settings WHERE name = ?", name)
	return err
}

// Set stores a setting.
func (h *Hub) Set(name string, value any) error {
	return h.write(func(tx *transaction) { tx.exec("REPLACE INTO settings VALUES (?, ?)", name, asJSON{value}) })
}

// Member is a user, a worker or another hub that has ever joined.
type Member struct {
	Name string
	Role portal.Role
	// Node is what a worker last offered.
	Node portal.Node
	// Peer is set for a hub, once each has the other's login.
	Peer *Peer
	// Granted, Spent and Earned sum up its part of the ledger, and Charges counts the entries of the last two.
	Granted, Spent, Earned market.Money
	Charges                int
}

// Members returns them all.
func (h *Hub) Members() ([]Member, error) {
	return collect(h.database, func(m *Member) []any {
		return []any{&m.Name, &m.Role, asJSON{&m.Node}, asJSON{&m.Peer}, &m.Granted, &m.Spent, &m.Earned, &m.Charges}
	}, `WITH trade AS MATERIALIZED (SELECT payer, payee, sum(amount) AS amount, count(*) AS charges FROM charges GROUP BY payer, payee)
		SELECT name, role, node, peer,
			(SELECT coalesce(sum(amount), 0) FROM grants WHERE payee = name),
			(SELECT coalesce(sum(amount), 0) FROM trade WHERE payer = name),
			(SELECT coalesce(sum(amount), 0) FROM trade WHERE payee = name),
			(SELECT coalesce(sum(charges), 0) FROM trade WHERE name IN (payer, payee))
		FROM members`)
}

// Secret is a login or, if it Expires, an invitation. Only its hash is kept.
type Secret struct {
	Hash, Name string
	Role       portal.Role
	Expires    market.Time
}

// Secrets returns the logins, and the invitations that have not been used.
func (h *Hub) Secrets() ([]Secret, error) {
	return collect(h.database, func(s *Secret) []any { return []any{&s.Hash, &s.Name, &s.Role, &s.Expires} }, "SELECT * FROM secrets")
}

func (tx *transaction) addSecret(s Secret) {
	tx.exec("INSERT INTO secrets VALUES (?, ?, ?, ?)", s.Hash, s.Name, s.Role, s.Expires)
}

func (tx *transaction) grant(at market.Time, name string, amount market.Money) {
	tx.exec("INSERT INTO grants VALUES (?, ?, ?)", at, name, amount)
}

// Invite stores an invitation.
func (h *Hub) Invite(invitation Secret) error {
	return h.write(func(tx *transaction) { tx.addSecret(invitation) })
}

// Admit replaces an invitation, if any, with a login. A newcomer is not nil if the login is their first.
func (h *Hub) Admit(invitation string, login Secret, newcomer *Member, at market.Time) error {
	return h.write(func(tx *transaction) {
		tx.exec("DELETE FROM secrets WHERE hash = ?", invitation)
		if tx.addSecret(login); newcomer != nil {
			tx.exec("INSERT INTO members (name, role) VALUES (?, ?)", newcomer.Name, newcomer.Role)
			tx.grant(at, newcomer.Name, newcomer.Granted)
		}
	})
}

// Revoke deletes the secrets with these hashes.
func (h *Hub) Revoke(hashes []string) error {
	return h.write(func(tx *transaction) {
		for _, hash := range hashes {
			tx.exec("UPDATE members SET peer = NULL WHERE name = (SELECT name FROM secrets WHERE hash = ? AND expires = 0)", hash)
			tx.exec("DELETE FROM secrets WHERE hash = ?", hash)
		}
	})
}

// Grant enters new funds in the ledger.
func (h *Hub) Grant(at market.Time, name string, amount market.Money) error {
	return h.write(func(tx *transaction) { tx.grant(at, name, amount) })
}

// QueueNode has what a worker offers stored soon.
func (h *Hub) QueueNode(node portal.Node) {
	h.enqueue(func(tx *transaction) { tx.exec("UPDATE members SET node = ? WHERE name = ?", asJSON{node}, node.Name) }, nil, false)
}
