// The form that submits a job.

/** @import { Visit } from "./main.js" */
/** @import { Submission } from "./portal.js" */
import { call, explain } from "./api.js";
import { html } from "./dom.js";
import { bytes } from "./format.js";
import { field, form, words } from "./parts.js";
import { pack } from "./tar.js";
import { readBytes, readRange, readSeconds, splitCommand } from "./typed.js";

/** A browser takes a checksum only of what it holds in memory. */
const mostInput = 500e6;

/** @param {Submission} job @param {File[]} files */
async function requestBody(job, files) {
  if (files.length === 0) return JSON.stringify(job);
  const archive = await pack(files);
  if (archive.size > mostInput) throw new Error(`this page sends at most ${bytes(mostInput)} of files; use market-grid submit`);
  const sum = new Uint8Array(await crypto.subtle.digest("SHA-256", await archive.arrayBuffer()));
  const body = new FormData();
  body.append("job", JSON.stringify(job));
  body.append("inputs", archive);
  body.append("sha256", Array.from(sum, (byte) => byte.toString(16).padStart(2, "0")).join(""));
  return body;
}

/** Shows the words that the program will get. @param {HTMLTextAreaElement} command */
function preview(command) {
  const shown = html("div", { id: "words" });
  command.addEventListener("input", () => {
    try {
      shown.replaceChildren(words(splitCommand(command.value)));
    } catch (error) {
      shown.replaceChildren(html("small", {}, explain(error)));
    }
  });
  return shown;
}

/** @param {Visit} visit */
export function showSubmit({ main, signal }) {
  const command = html("textarea", { id: "command", rows: 2, required: true, spellcheck: "false", autocapitalize: "off", placeholder: "python3 fit.py data.csv" });
  const files = html("input", { id: "files", type: "file", multiple: true });
  const [name, time, array, memory] = ["name", "time", "array", "memory"].map((id) => html("input", { id, autocomplete: "off" }));
  const cores = html("input", { id: "cores", type: "number", min: 1, value: 1, required: true });
  const gpus = html("input", { id: "gpus", type: "number", min: 0 });
  const value = html("input", { id: "value", type: "number", min: 0, step: "any" });
  // Sending the same form again, after an answer was lost, must not make a second job.
  let key = crypto.randomUUID();
  main.addEventListener("input", () => (key = crypto.randomUUID()), { signal });

  const send = async () => {
    const job = {
      key, name: name.value.trim(), command: splitCommand(command.value), cores: Number(cores.value), gpus: Number(gpus.value),
      value: Number(value.value), seconds: readSeconds(time.value), memory: readBytes(memory.value), array: readRange(array.value),
    };
    const response = await call("/jobs", { method: "POST", body: await requestBody(job, [...(files.files ?? [])]) });
    const { id } = await response.json();
    if (!signal.aborted) location.assign(`#/jobs/${id}`);
  };
  main.append(html("section", { class: "narrow" }, html("h1", {}, "Submit a job"), form("Submit", send,
    html("div", { class: "field" },
      field("Command", command, "Quote as in a shell. No shell runs it, so for pipes, wildcards or variables write sh -c '…'."), preview(command)),
    field("Input files", files, "Each task starts with these in its folder."),
    field("Name", name, "By default, the command."),
    html("div", { class: "fields" },
      field("Cores", cores, "For each task."),
      field("Time limit", time, "Such as 90m. By default, none."),
      field("Array", array, "Such as 1-100. A task's number is in $GRIDMARKET_TASK."),
      field("Memory", memory, "Such as 4GB."),
      field("GPUs", gpus),
      field("Value", value, "The most credits to pay for a task. A higher value goes first.")))));
}
