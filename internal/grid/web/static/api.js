// Calls to the hub. The secret is kept for this tab alone, and goes only into a header.

export const secret = {
  get: () => sessionStorage.getItem("secret"),
  /** @param {string} value */
  set: (value) => sessionStorage.setItem("secret", value),
  forget: () => sessionStorage.removeItem("secret"),
};

/** A call that failed. Its status is 0 if nothing answered. */
export class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @param {string} path @param {RequestInit} [options] */
export async function call(path, options) {
  const request = { ...options, headers: { Authorization: `Bearer ${secret.get()}` } };
  const response = await fetch(`api/v1${path}`, { ...request, cache: "no-store" }).catch(() => {
    throw new Refusal(0, "the hub, or the market-grid web that serves this page, is out of reach");
  });
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({ error: response.statusText }));
  if (response.status === 401) dispatchEvent(new CustomEvent("unauthorised", { detail: answer.error }));
  throw new Refusal(response.status, answer.error);
}

/** @template T @param {string} path @param {AbortSignal} [signal] @returns {Promise<T>} */
export const get = async (path, signal) => (await call(path, { signal })).json();

/** Saves an answer as a file. A plain link could not carry the secret. @param {string} path @param {string} name */
export async function download(path, name) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await (await call(path)).blob());
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Words a failure as a sentence. @param {unknown} error */
export function explain(error) {
  const text = error instanceof Error ? error.message : String(error);
  return text.charAt(0).toUpperCase() + text.slice(1) + ".";
}

/** @param {number} milliseconds @returns {Promise<void>} */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * Repeats refresh while the tab is in view, until the signal aborts or it returns true. The longer the hub
 * takes, the less often it is asked.
 * @param {AbortSignal} signal @param {() => Promise<boolean | void>} refresh
 */
export async function poll(signal, refresh, period = 2000) {
  const trouble = /** @type {HTMLElement} */ (document.getElementById("trouble"));
  for (trouble.textContent = ""; !signal.aborted; ) {
    const began = performance.now();
    try {
      const finished = await refresh();
      trouble.textContent = "";
      if (finished) return;
    } catch (error) {
      if (signal.aborted) return;
      const lasting = error instanceof Refusal && error.status >= 400 && error.status <= 404;
      trouble.textContent = explain(error) + (lasting ? "" : " Trying again…");
      if (lasting) return;
    }
    await pause(Math.min(Math.max(period, 10 * (performance.now() - began)), 30_000));
    while (document.hidden && !signal.aborted) await pause(500);
  }
}
