// What a task asked for, and how it was placed and paid for.

/** @import { Deal, Receipt } from "./portal.js" */
import { html } from "./dom.js";
import { between, bytes, count, credits, length, some, when } from "./format.js";
import { facts, words } from "./parts.js";
import { isFinal } from "./portal.js";

/** @param {Receipt} receipt */
export function requestFacts({ task, submission: s, bid }) {
  const needs = [some(s.cores ?? 1, "core"), s.memory && bytes(s.memory), s.gpus && some(s.gpus, "GPU"), s.seconds && `at most ${length(s.seconds)}`];
  return facts([
    ["Command", words(s.command)],
    ["Needs", needs.filter(Boolean).join(", ")],
    ["Bid", `${credits(bid)} credits a core-hour${s.value ? `, and at most ${credits(s.value)} in all` : ""}`],
    ["Submitted", `${when(task.submitted)}, by ${task.user}`],
  ]);
}

/** @param {Deal} d @param {string} submitted */
function story(d, submitted) {
  const how = { tender: "by tender", auction: "at auction" }[d.mechanism] ?? "at its ask";
  return html("div", {}, `On ${d.node} ${how}, after ${between(submitted, d.at)}`,
    html("div", { class: "quiet" }, `${some(d.supply, "core")} free and ${count(d.demand)} wanted`),
    d.lost && html("div", { class: "problem" }, `Lost, and not charged: ${d.lost}`));
}

/** @param {Receipt} receipt */
export function receiptFacts({ task, deals, usage, notes }) {
  const last = task.state === "waiting" ? undefined : deals.at(-1);
  const memory = usage?.peak_memory ? `, up to ${bytes(usage.peak_memory)}` : "";
  return facts([
    ["Waiting", task.state === "waiting" ? (task.reason ?? "for its turn") : task.state === "running" && task.reason],
    ["Placed", deals.length > 0 && html("div", {}, ...deals.map((d) => story(d, task.submitted)))],
    ["Price", last && `${credits(last.price)} credits a core-hour; the ask was ${credits(last.ask)}`],
    ["Used", usage && `${length(usage.seconds)}, ${length(usage.cpu_seconds)} of CPU time${memory}`],
    ["Exit code", task.exit_code !== null && String(task.exit_code)],
    ["Problem", isFinal(task.state) && task.reason],
    ["Charged", task.ended && `${credits(task.price)} credits`],
    ["Files", notes?.join("; ")],
  ]);
}
