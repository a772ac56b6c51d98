// Shows the view that the address names, once there is a login.

/** @import { Identity } from "./portal.js" */
import { get, poll, secret } from "./api.js";
import { showBalances } from "./balances.js";
import { html } from "./dom.js";
import { showGrid } from "./grid.js";
import { showJob } from "./job.js";
import { showJobs } from "./jobs.js";
import { showLogin } from "./login.js";
import { button } from "./parts.js";
import { showSubmit } from "./submit.js";

/**
 * What a view is given. Its signal aborts when the user leaves it.
 * @typedef {{main: HTMLElement, signal: AbortSignal, who: Identity, query: URLSearchParams}} Visit
 */

const [main, nav, corner, trouble] = ["main", "nav", "#who", "#trouble"].map((name) => /** @type {HTMLElement} */ (document.querySelector(name)));

/** @type {Record<string, (visit: Visit) => void>} */
const views = { "#/": showGrid, "#/jobs": showJobs, "#/submit": showSubmit, "#/balances": showBalances };

let leaving = new AbortController();
/** @type {Identity | undefined} */
let who;

function leave() {
  leaving.abort();
  leaving = new AbortController();
  main.replaceChildren();
  trouble.textContent = "";
  return leaving.signal;
}

function logOut(why = "") {
  secret.forget();
  who = undefined;
  leave();
  nav.hidden = true;
  corner.replaceChildren();
  document.title = "Log in · gridmarket";
  showLogin(main, why, route);
}

function route() {
  const key = /^#key=(\w+)$/.exec(location.hash);
  if (key) {
    secret.set(key[1]);
    history.replaceState(null, "", "#/"); // so that it is not copied with a link
  }
  if (!secret.get()) return logOut();
  if (who) return show(who);
  const signal = leave();
  poll(signal, async () => {
    who = /** @type {Identity} */ (await get("/login", signal));
    corner.replaceChildren(html("span", {}, who.name), button("link", "Log out", () => logOut()));
    nav.hidden = false;
    show(who);
    return true;
  });
}

/** @param {Identity} who */
function show(who) {
  const focused = main.contains(document.activeElement) ? document.activeElement?.id : "";
  const [address, query] = location.hash.split("?");
  const job = /^#\/jobs\/(\d+(?:\.\d+)?)$/.exec(address)?.[1];
  const path = job ? "#/jobs" : Object.hasOwn(views, address) ? address : "#/";
  for (const link of nav.querySelectorAll("a")) {
    link.ariaCurrent = link.hash === path ? "page" : null;
    if (link.ariaCurrent) document.title = `${job ? `Job ${job}` : link.textContent} · gridmarket`;
  }
  const visit = { main, signal: leave(), who, query: new URLSearchParams(query) };
  if (job) showJob(visit, job);
  else views[path](visit);
  // A filter keeps the focus when it changes the address.
  ((focused && document.getElementById(focused)) || main.querySelector("textarea") || main).focus({ preventScroll: true });
}

addEventListener("hashchange", route);
addEventListener("unauthorised", (event) => logOut(/** @type {CustomEvent<string>} */ (event).detail));
route();
