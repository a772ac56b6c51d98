// Asks for a login.

import { explain, secret } from "./api.js";
import { html } from "./dom.js";
import { field, form } from "./parts.js";

/** Takes a saved login, or only its secret. @param {string} text */
function secretIn(text) {
  if (text.startsWith("gm1_")) throw new Error("that is an invitation; redeem it with market-grid join, which saves a login");
  const found = /"secret"\s*:\s*"(\w+)"/.exec(text) ?? /^"?(\w+)"?$/.exec(text);
  if (!found) throw new Error("that is not a login; paste all of user.json");
  return found[1];
}

/** @param {HTMLElement} main @param {string} why is the reason that the last login failed. @param {() => void} enter */
export function showLogin(main, why, enter) {
  const card = html("section", { class: "narrow" }, html("h1", {}, "Log in"), why && html("p", { class: "problem", role: "alert" }, explain(why)));
  const command = html("code", {}, "market-grid web");
  main.append(card);
  if (location.protocol === "http:") { // a hub speaks only TLS, so a login pasted here could reach anyone
    card.append(html("p", {}, "Open the whole address that ", command, " printed."));
    return;
  }
  const login = html("input", { id: "login", type: "password", required: true, autocomplete: "off" });
  const send = async () => {
    secret.set(secretIn(login.value.trim()));
    enter();
  };
  card.append(
    form("Log in", send, field("Your login", login, "Paste the content of user.json, from your market-grid folder. It is kept for this tab only.")),
    html("p", { class: "quiet" }, "Or run ", command, " on your own machine, which checks the hub's key and needs no pasting."),
  );
  login.focus();
}
