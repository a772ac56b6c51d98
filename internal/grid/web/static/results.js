// Downloads of what a task has left.

/** @import { Results } from "./portal.js" */
import { download } from "./api.js";
import { html } from "./dom.js";
import { bytes } from "./format.js";
import { attempt, button, card, problemLine, quoted, table } from "./parts.js";

/** @param {string} ref @param {Results} results */
export function resultCard(ref, results) {
  const problem = problemLine();
  const whole = [
    { label: "Standard output", size: results.stdout, path: "results/stdout", saveAs: `job-${ref}.out` },
    { label: "Standard error", size: results.stderr, path: "results/stderr", saveAs: `job-${ref}.err` },
    { label: "All files, as a tar archive", size: results.archive, path: "files", saveAs: `job-${ref}.tar` },
  ].filter(({ size }) => size > 0);
  const files = results.files.map(({ name, size }) => ({
    label: html("code", {}, quoted(name)), size, path: `results/file?name=${encodeURIComponent(name)}`, saveAs: name.slice(name.lastIndexOf("/") + 1),
  }));
  return card("Downloads", table([...files, ...whole], "It left no files and printed nothing.", [
    ["Name", "prose", (d) => button("link", d.label, () => attempt(problem, () => download(`/jobs/${ref}/${d.path}`, d.saveAs)))],
    ["Size", "number", (d) => bytes(d.size)],
  ]), results.more && html("p", { class: "quiet" }, `Only the first ${files.length} files are listed. The archive has them all.`), problem);
}
