// The user's money and, for the hub's owner, everyone's.

/** @import { Visit } from "./main.js" */
/** @import { Account } from "./portal.js" */
import { get, poll } from "./api.js";
import { html, update } from "./dom.js";
import { count, credits } from "./format.js";
import { card, table } from "./parts.js";

/** @param {Visit} visit */
export function showBalances({ main, signal }) {
  const lists = html("div", { class: "stack" });
  main.append(html("h1", {}, "Balances, in credits"), lists);
  poll(signal, async () => {
    /** @type {Account[]} */
    const accounts = await get("/accounts", signal);
    const [users, workers, hubs] = ["user", "worker", "hub"].map((role) => accounts.filter((a) => a.role === role));
    update(lists, card("Users", table(users, "", [
      ["User", "prose", (a) => a.name],
      ["Tasks paid for", "number minor", (a) => count(a.charges)],
      ["Granted", "number minor", (a) => credits(a.granted)],
      ["Spent", "number", (a) => credits(a.spent)],
      ["Balance", "number", (a) => credits(a.balance)],
    ])), workers.length > 0 && card("Workers", table(workers, "", [
      ["Worker", "prose", (a) => a.name],
      ["Tasks run", "number", (a) => count(a.charges)],
      ["Earned", "number", (a) => credits(a.earned)],
    ])), hubs.length > 0 && card("Other hubs", table(hubs, "", [
      ["Hub", "prose", (a) => a.name],
      ["Earned from us", "number", (a) => credits(a.earned)],
      ["Spent here", "number", (a) => credits(a.spent)],
      ["We owe", "number", (a) => credits(a.balance)],
    ])));
  });
}
