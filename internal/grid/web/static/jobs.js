// The list of jobs, a page at a time.

/** @import { Visit } from "./main.js" */
/** @import { Job, Task } from "./portal.js" */
import { get, poll } from "./api.js";
import { html, update } from "./dom.js";
import { count, credits, when } from "./format.js";
import { addressWith, badge, bar, pager, quoted, table } from "./parts.js";
import { states } from "./portal.js";

/** Says why a task waits or failed. @param {Task} task */
export const remark = (task) => task.reason ?? (task.state === "failed" && task.exit_code !== null ? `exit code ${task.exit_code}` : "");

/** @param {Job} job */
export const taskCount = (job) => states.reduce((sum, state) => sum + job.counts[state], 0);

/** @param {Job} job */
export const progress = (job, size = "") => bar(states.filter((s) => s !== "waiting").map((s) => [s, job.counts[s]]), taskCount(job), size);

/** @param {Job} job */
function outcome(job) {
  if (!job.array) return remark(job.example) || job.example.node;
  return states.filter((state) => job.counts[state] > 0).map((state) => `${count(job.counts[state])} ${state}`).join(", ");
}

/** @param {URLSearchParams} query @param {string} name @param {string} label */
function filter(query, name, label) {
  const box = html("input", { id: name, type: "checkbox", checked: query.has(name) });
  box.addEventListener("change", () => location.assign(addressWith({ [name]: box.checked ? "1" : "", before: "" })));
  return html("label", {}, box, ` ${label}`);
}

/** @param {Visit} visit */
export function showJobs({ main, signal, query, who }) {
  const list = html("section");
  const filters = [filter(query, "open", "Unfinished only"), who.role === "owner" && filter(query, "all", "Every user's")];
  main.append(html("div", { class: "row" }, html("h1", {}, "Jobs"), ...filters), list);
  poll(signal, async () => {
    /** @type {{jobs: Job[], more: boolean}} */
    const { jobs, more } = await get(`/job-page?${query}`, signal);
    update(list, table(jobs, "No jobs.", [
      ["Job", "", (j) => j.id],
      ["Name", "prose", (j) => [html("a", { href: `#/jobs/${j.id}` }, quoted(j.name.trim() || "(no name)")), query.has("all") && html("small", {}, j.user)]],
      ["State", "", (j) => badge(j.state)],
      ["Detail", "prose quiet", (j) => [j.array && progress(j), outcome(j)]],
      ["Submitted", "minor", (j) => when(j.submitted)],
      ["Credits", "number minor", (j) => credits(j.price)],
    ]), pager("before", [["← Newest", query.has("before") && ""], ["Older →", more && jobs[jobs.length - 1].id]]));
  });
}
