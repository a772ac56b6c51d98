// The market as it changes, and the workers.

/** @import { Series } from "./chart.js" */
/** @import { Visit } from "./main.js" */
/** @import { Node, Sample } from "./portal.js" */
import { get, poll } from "./api.js";
import { chart, legend } from "./chart.js";
import { html, update } from "./dom.js";
import { bytes, count, credits, some } from "./format.js";
import { badge, bar, card, table } from "./parts.js";

const samplesKept = 1800;

/** @param {Sample} now @param {Node[]} nodes */
function tiles(now, nodes) {
  const online = nodes.filter((n) => n.state === "online").length;
  return [
    ["Supply", some(now.supply, "core"), `free, with ${count(online)} of ${some(nodes.length, "worker")} online`],
    ["Demand", some(now.demand, "core"), `wanted by ${some(now.waiting, "waiting task")}`],
    ["In use", some(now.used, "core"), `by ${some(now.running, "running task")}`],
    ["Price", now.price === null ? "–" : credits(now.price), now.price === null ? "nothing is running" : "credits a core-hour"],
  ].map(([title, figure, note]) => card(title, html("strong", {}, figure), html("small", {}, note)));
}

/** @param {Node} n */
function conditions(n) {
  const text = [n.users && `only for ${n.users.join(", ")}`, n.shares && `shares ${n.shares.join(", ")}`].filter(Boolean).join("; ");
  return text && html("small", {}, text);
}

/** @param {Node[]} nodes */
const nodeTable = (nodes) => table(nodes, "No worker has joined. The hub's owner adds one with: market-grid invite worker NAME", [
  ["Worker", "prose", (n) => [n.name, conditions(n)]],
  ["State", "", (n) => [badge(n.state), n.reason && html("small", {}, n.reason)]],
  ["Cores in use", "", (n) => [bar([["running", n.used_cores]], n.cores), `${count(n.used_cores)} of ${count(n.cores)}`]],
  ["Load", "number", (n) => (n.state === "offline" ? "–" : n.load.toFixed(1))],
  ["Free memory", "number minor", (n) => (n.state === "offline" ? "–" : bytes(n.free_memory))],
  ["GPUs", "number minor", (n) => count(n.gpus)],
  ["Ask", "number", (n) => credits(n.price)],
]);

/** @param {string} title @param {Series[]} series @param {number} leastStep */
function chartCard(title, series, leastStep) {
  const plot = html("div");
  return {
    element: html("section", {}, html("div", { class: "row" }, html("h2", {}, title), ...legend(series)), plot),
    /** @param {Sample[]} samples @param {number} minutes */
    draw: (samples, minutes) => update(plot, chart(samples, series, { minutes, width: plot.clientWidth, leastStep })),
  };
}

/** @param {Visit} visit */
export function showGrid({ main, signal }) {
  /** @type {Sample[]} */
  let samples = [];
  const [figures, workers] = [html("div", { class: "tiles" }), html("div")];
  const period = html("select", { "aria-label": "Period of the charts" }, ...[2, 10, 60].map((n) => html("option", { value: n }, `Last ${n} minutes`)));
  const charts = [
    chartCard("Cores", [["supply", "Supply"], ["demand", "Demand"], ["used", "In use"]], 1),
    chartCard("Credits a core-hour", [["price", "Mean price"], ["ask", "Lowest ask"]], 0),
  ];
  const draw = () => samples.length > 0 && charts.forEach((c) => c.draw(samples, Number(period.value)));
  period.addEventListener("change", draw);
  addEventListener("resize", draw, { signal });
  main.append(
    html("div", { class: "row" }, html("h1", {}, "Grid"), period), figures,
    html("div", { class: "columns" }, ...charts.map((c) => c.element)), card("Workers", workers),
  );
  poll(signal, async () => {
    const after = Date.parse(samples.at(-1)?.at ?? "") || 0;
    /** @type {[Sample[], Node[]]} */
    const [fresh, nodes] = await Promise.all([get(`/market?after=${after}`, signal), get("/nodes", signal)]);
    samples = samples.concat(fresh).slice(-samplesKept);
    if (samples.length > 0) update(figures, ...tiles(samples[samples.length - 1], nodes));
    update(workers, nodeTable(nodes));
    draw();
  });
}
