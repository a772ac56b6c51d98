// Lines over time.

/** @import { Sample } from "./portal.js" */
import { html, svg } from "./dom.js";

/** @typedef {[key: "supply" | "demand" | "used" | "price" | "ask", label: string]} Series */

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const [left, top, bottom] = [40, 8, 166];

/** Returns the least of 1, 2 or 5 times a power of ten that is at least x. @param {number} x */
function roundUp(x) {
  const power = 10 ** Math.floor(Math.log10(x));
  return power * ([1, 2, 5].find((factor) => factor * power >= x) ?? 10);
}

/** @param {Series[]} series */
export const legend = (series) => series.map(([key, label]) => html("span", { class: `key ${key}` }, label));

/**
 * Draws the samples of the last so many minutes.
 * @param {Sample[]} samples @param {Series[]} series @param {{minutes: number, width: number, leastStep: number}} frame
 */
export function chart(samples, series, { minutes, width, leastStep }) {
  const last = samples[samples.length - 1];
  const start = Date.parse(last.at) - minutes * 60_000;
  const shown = samples.filter((s) => Date.parse(s.at) >= start);
  const highest = Math.max(...shown.flatMap((s) => series.map(([key]) => s[key] ?? 0))) || 1;
  const step = roundUp(Math.max(highest / 4, leastStep));
  const steps = Math.ceil(highest / step);
  /** @param {number} share */
  const x = (share) => (left + share * (width - left)).toFixed(1);
  /** @param {number} value */
  const y = (value) => (bottom - ((bottom - top) * value) / (steps * step)).toFixed(1);

  const levels = Array.from({ length: steps + 1 }, (_, i) => i * step).flatMap((value) => [
    svg("line", { x1: left, x2: width, y1: y(value), y2: y(value) }),
    svg("text", { x: left - 8, y: y(value), dy: 4, "text-anchor": "end" }, compact.format(value)),
  ]);
  const times = [["start", `${minutes} min ago`], ["middle", `${minutes / 2} min ago`], ["end", "now"]].map(([anchor, label], i) =>
    svg("text", { x: x(i / 2), y: bottom + 19, "text-anchor": anchor }, label));
  const lines = series.map(([key]) => {
    const moves = shown.map((s, i) => {
      const value = s[key];
      const pen = i > 0 && shown[i - 1][key] !== null ? "L" : "M";
      return value === null ? "" : `${pen}${x((Date.parse(s.at) - start) / (minutes * 60_000))} ${y(value)}h0`; // h0 makes a lone sample a dot
    });
    return svg("path", { class: key, d: moves.join("") });
  });
  const now = series.map(([key, label]) => `${label} ${last[key] ?? "none"}`).join(", ");
  return svg("svg", { class: "chart", role: "img", "aria-label": `The last ${minutes} minutes. Now: ${now}` }, ...levels, ...times, ...lines);
}
