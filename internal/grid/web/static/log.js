// A task's output as it is written.

/** @import { LogEntry, LogPosition, Results } from "./portal.js" */
import { call, explain, get, pause, Refusal } from "./api.js";
import { html } from "./dom.js";

/** A browser grows slow with more than so many characters, or pieces of them. */
const [mostCharacters, mostPieces] = [100_000, 2000];

const terminalCodes = /\x1b\[[0-9;?]*[A-Za-z]/g;

/** The end of the output. */
class Tail {
  element = html("pre", { class: "log", tabindex: 0, role: "region", "aria-label": "Output" });
  cut = html("small", { hidden: true }, "Only the end is shown");
  #characters = 0;
  #scrolling = false;
  // A character can be split between two entries.
  #decoders = { stdout: new TextDecoder(), stderr: new TextDecoder() };

  /** @param {"stdout" | "stderr"} stream @param {string} base64 */
  add(stream, base64) {
    const binary = atob(base64);
    const data = new Uint8Array(binary.length).map((_, i) => binary.charCodeAt(i));
    const text = this.#decoders[stream].decode(data, { stream: true }).replace(terminalCodes, "").replace(/\r\n?/g, "\n");
    this.#keepAtEnd();
    this.element.append(html("span", { class: stream }, text));
    this.#characters += text.length;
    while (this.#characters > mostCharacters || this.element.childElementCount > mostPieces) this.#dropOldest();
  }

  clear() {
    this.element.replaceChildren();
    this.#characters = 0;
    this.cut.hidden = true;
  }

  #dropOldest() {
    const oldest = /** @type {Element} */ (this.element.firstElementChild);
    const [text, excess] = [oldest.textContent ?? "", this.#characters - mostCharacters];
    const rest = excess > 0 ? text.slice(excess) : "";
    if (rest) oldest.textContent = rest;
    else oldest.remove();
    this.#characters -= text.length - rest.length;
    this.cut.hidden = false;
  }

  /** Follows new output, once a frame, unless the reader has scrolled back. */
  #keepAtEnd() {
    if (this.#scrolling) return;
    const log = this.element;
    const atEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 30;
    this.#scrolling = true;
    requestAnimationFrame(() => {
      this.#scrolling = false;
      if (atEnd) log.scrollTop = log.scrollHeight;
    });
  }
}

/** @param {string} ref @param {LogPosition} at @param {AbortSignal} signal @returns {AsyncGenerator<LogEntry>} */
async function* entries(ref, { task, attempt, stdout, stderr }, signal) {
  const response = await call(`/jobs/${ref}/logs?follow=1&task=${task}&attempt=${attempt}&stdout=${stdout}&stderr=${stderr}`, { signal });
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", piece; (piece = (await reader?.read())?.value); ) {
    const lines = (rest + piece).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) yield JSON.parse(line);
  }
}

/** Skips what could not be shown of a task that has ended. @param {string} ref @param {number} task @param {AbortSignal} signal */
async function startOfTail(ref, task, signal) {
  /** @type {Results} */
  const { attempt, stdout, stderr } = await get(`/jobs/${ref}/results`, signal);
  return { task, attempt, stdout: Math.max(stdout - mostCharacters / 2, 0), stderr: Math.max(stderr - mostCharacters / 2, 0) };
}

/**
 * Fills a section with the output until the task ends, and after a break goes on from where it was.
 * @param {HTMLElement} section @param {string} ref @param {number} task @param {AbortSignal} signal
 */
export async function followLog(section, ref, task, signal) {
  const [tail, news] = [new Tail(), html("small", { role: "status" })];
  section.append(html("div", { class: "row" }, html("h2", {}, "Output"), tail.cut, news), tail.element);
  /** @type {LogPosition | undefined} */
  let at;
  for (; !signal.aborted; await pause(2000)) {
    try {
      if (!at) {
        at = await startOfTail(ref, task, signal);
        tail.cut.hidden = at.stdout + at.stderr === 0;
      }
      for await (const entry of entries(ref, at, signal)) {
        if (entry.end) {
          news.textContent = entry.reason ?? (tail.element.hasChildNodes() ? "" : "It printed nothing");
          return;
        }
        if (entry.attempt !== at.attempt) tail.clear();
        if (entry.stream && entry.data) tail.add(entry.stream, entry.data);
        news.textContent = entry.state === "waiting" ? "It has not started" : (entry.reason ?? "Live");
        at = entry;
      }
    } catch (error) {
      news.textContent = error instanceof Refusal ? explain(error) : "The connection broke";
      if (error instanceof Refusal && error.status === 404) return;
    }
  }
}
