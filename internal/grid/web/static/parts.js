// Pieces that several views use.

/** @import { Child } from "./dom.js" */
import { explain } from "./api.js";
import { html } from "./dom.js";

/**
 * A column's kind is a list of classes: "number", "prose" for one that wraps, "minor" for one that a narrow window drops.
 * @template Row @typedef {[title: string, kind: string, cell: (row: Row) => Child | Child[]]} Column
 */

/** @template Row @param {Row[]} rows @param {string} ifEmpty @param {Column<Row>[]} columns */
export function table(rows, ifEmpty, columns) {
  if (rows.length === 0) return html("p", { class: "quiet" }, ifEmpty);
  const head = html("tr", {}, ...columns.map(([title, kind]) => html("th", { class: kind, scope: "col" }, title)));
  const body = rows.map((row) => html("tr", {}, ...columns.map(([, kind, cell]) => html("td", { class: kind }, ...[cell(row)].flat()))));
  return html("div", { class: "scroll" }, html("table", {}, html("thead", {}, head), html("tbody", {}, ...body)));
}

/** @param {string} title @param {Child[]} children */
export const card = (title, ...children) => html("section", {}, html("h2", {}, title), ...children);

/** Lists those of the facts that have a value. @param {[string, Child][]} pairs */
export const facts = (pairs) => html("dl", {}, ...pairs.flatMap(([term, value]) => (value ? [html("dt", {}, term), html("dd", {}, value)] : [])));

/** @param {string} state */
export const badge = (state, text = state) => html("span", { class: `state ${/^[a-z]+$/.test(state) ? state : ""}` }, text);

/** Shows a user's words, whose direction of writing must not spill over. @param {string} text */
export const quoted = (text) => html("bdi", {}, text);

/** @param {string[]} command */
export const words = (command) => html("span", { class: "words" }, ...command.map((word) => html("code", {}, word)));

/** Draws amounts as shares of a whole. Figures must stand beside it. @param {[kind: string, amount: number][]} parts @param {number} whole */
export function bar(parts, whole, size = "") {
  const pieces = parts.filter(([, amount]) => amount > 0).map(([kind, amount]) => {
    const piece = html("span", { class: kind });
    piece.style.width = `${Math.max((100 * amount) / whole, 1).toFixed(1)}%`;
    return piece;
  });
  return html("span", { class: `bar ${size}`, "aria-hidden": "true" }, ...pieces);
}

/** @param {string} label @param {HTMLElement} control @param {Child} [hint] */
export const field = (label, control, hint) => html("label", { class: "field" }, html("span", {}, label), control, hint && html("small", {}, hint));

export const problemLine = () => html("p", { class: "problem", role: "alert" });

/** Runs an action, and says why if it fails. @param {HTMLElement} problem @param {() => Promise<unknown>} action */
export async function attempt(problem, action) {
  problem.textContent = "";
  try {
    await action();
  } catch (error) {
    problem.textContent = explain(error);
  }
}

/** @param {string} kind @param {Child} label @param {() => void} press */
export function button(kind, label, press) {
  const element = html("button", { type: "button", class: kind }, label);
  element.addEventListener("click", press);
  return element;
}

/** A form that does one thing at a time. @param {string} label @param {() => Promise<unknown>} send @param {Child[]} fields */
export function form(label, send, ...fields) {
  const problem = problemLine();
  const element = html("form", {}, ...fields, problem, html("div", {}, html("button", { class: "primary" }, label)));
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    await attempt(problem, send);
    element.ariaBusy = null;
  });
  return element;
}

/** Returns the present address with some parameters changed, or if empty removed. @param {Record<string, string>} changes */
export function addressWith(changes) {
  const [path, query] = location.hash.split("?");
  const entries = Object.entries({ ...Object.fromEntries(new URLSearchParams(query)), ...changes }).filter(([, value]) => value);
  return `${path}?${new URLSearchParams(entries)}`.replace(/\?$/, "");
}

/** Links to other pages of a list. @param {string} parameter @param {[label: string, value: string | false][]} pages */
export function pager(parameter, pages) {
  const links = pages.flatMap(([label, value]) => (value === false ? [] : html("a", { href: addressWith({ [parameter]: value }) }, label)));
  return links.length > 0 && html("div", { class: "row" }, ...links);
}
