// The values that the API carries, as packages portal and web define them.

/** @typedef {"waiting" | "running" | "done" | "failed" | "cancelled"} State */
/** @typedef {{name: string, role: string}} Identity */
/** @typedef {{first: number, last: number}} Range */
/**
 * @typedef {{name: string, state: string, reason?: string, cores: number, used_cores: number, memory: number, gpus: number,
 *   price: number, load: number, free_memory: number, jobs: number, users?: string[], shares?: string[]}} Node
 */
/** @typedef {{name: string, role: string, granted: number, spent: number, earned: number, balance: number, charges: number}} Account */
/**
 * @typedef {{at: string, supply: number, demand: number, used: number, waiting: number, running: number,
 *   price: number | null, ask: number | null}} Sample
 */
/**
 * @typedef {{id: string, task: number, user: string, name: string, state: State, reason?: string, exit_code: number | null,
 *   attempts: number, node: string, submitted: string, started?: string, ended?: string, price: number}} Task
 */
/**
 * @typedef {{id: string, user: string, name: string, array?: Range, submitted: string, state: State,
 *   counts: Record<State, number>, price: number, example: Task}} Job
 */
/**
 * @typedef {{key?: string, name?: string, command: string[], array?: Range, cores?: number, memory?: number, gpus?: number,
 *   seconds?: number, value?: number}} Submission
 */
/**
 * @typedef {{at: string, node: string, mechanism: string, supply: number, demand: number, ask: number, bid: number,
 *   price: number, lost?: string}} Deal
 */
/**
 * @typedef {{task: Task, submission: Submission, bid: number, deals: Deal[], notes?: string[],
 *   usage?: {seconds: number, cpu_seconds: number, peak_memory: number}}} Receipt
 */
/**
 * @typedef {{attempt: number, stdout: number, stderr: number, archive: number, files: {name: string, size: number}[],
 *   more: boolean}} Results
 */
/** @typedef {{task: number, attempt: number, stdout: number, stderr: number}} LogPosition */
/** @typedef {LogPosition & {state?: State, reason?: string, stream?: "stdout" | "stderr", data?: string, end?: boolean}} LogEntry */

/** @type {State[]} */
export const states = ["done", "failed", "cancelled", "running", "waiting"];

/** @param {State} state */
export const isFinal = (state) => state !== "waiting" && state !== "running";
