// Numbers and times for people.

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const small = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const cents = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });

/** @param {number} n */
export const count = (n) => whole.format(n);

/** @param {number} n @param {string} noun */
export const some = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

/** @param {number} amount */
export const credits = (amount) => (Math.abs(amount) < 1 ? small : cents).format(amount);

/** @param {number} size */
export function bytes(size) {
  const power = Math.min(Math.floor(Math.log10(Math.max(size, 1)) / 3), 4);
  return `${small.format(size / 1000 ** power)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

/** @param {number} seconds */
export function length(seconds) {
  if (seconds < 1) return `${count(Math.max(seconds, 0) * 1000)} ms`;
  if (seconds < 120) return `${small.format(seconds)} s`;
  if (seconds < 7200) return `${small.format(seconds / 60)} min`;
  return seconds < 172_800 ? `${small.format(seconds / 3600)} h` : `${small.format(seconds / 86_400)} days`;
}

/** @param {string} from @param {string} to */
export const between = (from, to) => length((Date.parse(to) - Date.parse(from)) / 1000);

/** Gives the day too, unless it is today. @param {string} time */
export function when(time) {
  const date = new Date(time);
  const clock = date.toLocaleTimeString("en-GB");
  return date.toDateString() === new Date().toDateString() ? clock : `${date.toLocaleDateString("en-GB", { dateStyle: "medium" })} ${clock}`;
}
