// Reading what people type into the form.

/**
 * Splits a command into words with a shell's quotes and backslashes. Nothing is expanded, and an operator
 * is refused, since passing it on as an argument would surprise whoever typed it.
 * @param {string} text
 */
export function splitCommand(text) {
  /** @type {string[]} */
  const words = [];
  let inWord = false;
  for (const [piece, single, double, escaped] of text.matchAll(/'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|./gsu)) {
    if (piece === "\\\n") continue;
    if (/^['"\\]$/.test(piece)) throw new Error(piece === "\\" ? "the command ends in a backslash" : `a ${piece} is not closed`);
    if (/^[|&;<>]$/.test(piece)) throw new Error(`no shell reads the command, so ${piece} would do nothing; quote it, or write sh -c '…'`);
    if (/^\s$/.test(piece)) {
      inWord = false;
      continue;
    }
    if (!inWord) words.push("");
    words[words.length - 1] += single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escaped ?? piece;
    inWord = true;
  }
  return words;
}

/** Adds up amounts with units, such as 1h30m. @param {string} text @param {Record<string, number>} units @param {string} advice */
function amount(text, units, advice) {
  if (!text.trim()) return undefined;
  let sum = 0;
  const rest = text.toLowerCase().replace(/(\d+\.?\d*|\.\d+)\s*([a-z]+)/g, (_, number, unit) => {
    sum += Number(number) * units[unit];
    return "";
  });
  if (rest.trim() || !(sum > 0)) throw new Error(advice);
  return sum;
}

/** @param {string} text */
export const readSeconds = (text) => amount(text, { s: 1, m: 60, min: 60, h: 3600, d: 86_400 }, "write the time limit with a unit, such as 90s, 1h30m or 2d");

/** @param {string} text */
export function readBytes(text) {
  const units = { m: 1e6, mb: 1e6, mib: 2 ** 20, g: 1e9, gb: 1e9, gib: 2 ** 30, t: 1e12, tb: 1e12, tib: 2 ** 40 };
  const size = amount(text, units, "write the memory with a unit, such as 500MB or 4GiB");
  return size && Math.ceil(size);
}

/** @param {string} text */
export function readRange(text) {
  if (!text.trim()) return undefined;
  const ends = /^\s*(\d{1,15})\s*(?:-|–|\.\.)\s*(\d{1,15})\s*$/.exec(text);
  if (!ends) throw new Error("write the array's first and last number, such as 1-100");
  return { first: Number(ends[1]), last: Number(ends[2]) };
}
