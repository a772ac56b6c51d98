// One job: an array's tasks, or one task's output, receipt and files.

/** @import { Visit } from "./main.js" */
/** @import { Job, Receipt, Results, State, Task } from "./portal.js" */
import { call, get, poll } from "./api.js";
import { html, update } from "./dom.js";
import { between, count, credits, some, when } from "./format.js";
import { progress, remark, taskCount } from "./jobs.js";
import { followLog } from "./log.js";
import { addressWith, attempt, badge, button, card, pager, problemLine, quoted, table } from "./parts.js";
import { isFinal, states } from "./portal.js";
import { receiptFacts, requestFacts } from "./receipt.js";
import { resultCard } from "./results.js";

/** The title, and a button that cancels once the user has confirmed it. @param {string} ref */
function heading(ref) {
  const [title, status, problem] = [html("h1"), html("span", { id: "state", role: "status" }), problemLine()];
  const confirm = () => {
    question.close();
    attempt(problem, () => call(`/jobs/${ref}/cancel`, { method: "POST" }));
  };
  /** @type {HTMLDialogElement} */
  const question = html("dialog", { "aria-label": `Cancel job ${ref}` }, html("div", { class: "stack" },
    html("p", {}, `Cancel job ${ref}? Whatever of it is running is stopped.`),
    html("div", { class: "row" }, button("", "Keep it", () => question.close()), button("danger", "Cancel it", confirm))));
  const cancel = button("danger", "Cancel", () => question.showModal());
  const id = ref.split(".")[0];
  return {
    elements: [html("div", { class: "row" }, title, status, cancel), problem, question],
    /** @param {string} name @param {State} state */
    show(name, state) {
      update(title, id === ref ? `Job ${id}` : html("a", { href: `#/jobs/${id}` }, `Job ${id}`), ref.slice(id.length), ": ", quoted(name));
      update(status, badge(state));
      cancel.hidden = isFinal(state);
    },
  };
}

/** @param {Visit} visit @param {string} ref */
export function showJob(visit, ref) {
  poll(visit.signal, async () => {
    /** @type {Receipt} */
    const receipt = await get(`/jobs/${ref}/receipt`, visit.signal);
    const head = heading(ref);
    head.show(receipt.task.name, receipt.task.state);
    visit.main.append(...head.elements);
    (receipt.submission.array && !ref.includes(".") ? showArray : showTask)(visit, ref, receipt, head.show);
    return true;
  });
}

/** @typedef {(visit: Visit, ref: string, first: Receipt, showHead: (name: string, state: State) => void) => void} Body */

/** @type {Body} */
const showTask = ({ main, signal }, ref, first, showHead) => {
  const [log, deals, files] = [html("section"), html("div"), html("div")];
  main.append(log, html("div", { class: "columns" }, card("Request", requestFacts(first)), card("Receipt", deals)), files);
  followLog(log, ref, first.task.task, signal);
  poll(signal, async () => {
    /** @type {Receipt} */
    const receipt = await get(`/jobs/${ref}/receipt`, signal);
    showHead(receipt.task.name, receipt.task.state);
    update(deals, receiptFacts(receipt));
    if (!isFinal(receipt.task.state)) return false;
    files.replaceChildren(resultCard(ref, /** @type {Results} */ (await get(`/jobs/${ref}/results`, signal))));
    return true;
  }, 1000);
};

/** @param {Job} job @param {string | null} chosen */
function stateLinks(job, chosen) {
  /** @param {string} state @param {Node | string} label */
  const link = (state, label) => html("a", { href: addressWith({ state, from: "" }), "aria-current": state === (chosen ?? "") && "true" }, label);
  const present = states.filter((state) => job.counts[state] > 0);
  return html("div", { class: "row choices" }, link("", `All ${count(taskCount(job))}`), ...present.map((s) => link(s, badge(s, `${count(job.counts[s])} ${s}`))));
}

/** @type {Body} */
const showArray = ({ main, signal, query }, ref, first, showHead) => {
  const [summary, list] = [html("section"), html("section")];
  main.append(html("div", { class: "columns" }, card("Request, for each task", requestFacts(first)), summary), list);
  poll(signal, async () => {
    /** @type {Job} */
    const job = await get(`/jobs/${ref}`, signal);
    /** @type {{tasks: Task[], more: boolean}} */
    const { tasks, more } = await get(`/jobs/${ref}/task-page?${query}`, signal);
    const ended = taskCount(job) - job.counts.waiting - job.counts.running;
    showHead(job.name, job.state);
    update(summary, html("h2", {}, "Progress"), progress(job, "wide"),
      html("p", {}, `${count(ended)} of ${some(taskCount(job), "task")} ended, for ${credits(job.price)} credits.`),
      html("p", { class: "quiet" }, "To get the files of all: ", html("code", {}, `market-grid fetch ${ref}`)));
    update(list, stateLinks(job, query.get("state")), table(tasks, "No such tasks.", [
      ["Task", "", (t) => html("a", { href: `#/jobs/${ref}.${t.task}` }, `${ref}.${t.task}`)],
      ["State", "", (t) => [badge(t.state), remark(t) && html("small", {}, remark(t))]],
      ["Worker", "prose", (t) => t.node],
      ["Started", "minor", (t) => t.started && when(t.started)],
      ["Took", "number", (t) => t.started && t.ended && between(t.started, t.ended)],
      ["Credits", "number minor", (t) => isFinal(t.state) && credits(t.price)],
    ]), pager("from", [["← First", query.has("from") && ""], ["Later →", more && String(tasks[tasks.length - 1].task + 1)]]));
    return isFinal(job.state);
  });
};
