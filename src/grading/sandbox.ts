import { Worker } from "node:worker_threads";
import { z } from "zod";
import { foldName } from "../core/fields.ts";
import { clip } from "../text/abridge.ts";
import type { CheckResult } from "./definition.ts";
import { GraderError } from "./grader-error.ts";
import { TIME_LIMIT_MS } from "./time-limit.ts";

export interface Setting {
  caller: string;
  limitMs: number;
}
export interface Job {
  source: string;
  /** JSON. */
  input: string;
}
export type Outcome = { returned: string } | { thrown: { name: string; message: string }; timedOut: boolean };

const Result = z.union([
  z.boolean().transform((pass) => ({ pass, reason: undefined })),
  z.object({ pass: z.boolean(), reason: z.string().optional() }),
]);

/**
 * Runs inside the sandbox. Only text crosses the boundary. A variable answers to any spelling of its name, as it does in
 * a template, and tool calls that are unknown cannot be mistaken for none.
 */
const CALLER = `
  import grade from "grader";
  globalThis.console = { log() {}, warn() {}, error() {} };
  const input = JSON.parse(globalThis.input);
  const fold = ${foldName};
  const keyOf = (vars, name) =>
    name in vars || typeof name !== "string" ? name : (Object.keys(vars).find((key) => fold(key) === fold(name)) ?? name);
  input.vars = new Proxy(input.vars, {
    get: (vars, name) => vars[keyOf(vars, name)],
    has: (vars, name) => keyOf(vars, name) in vars,
  });
  input.toolCalls ??= new Proxy([], { get() { throw new Error("the tool calls were not recorded"); } });
  export default JSON.stringify(await grade(input)) ?? "null";`;

let thread: Worker | undefined;
/** In the order in which the thread answers. */
const waiting: { resolve(outcome: Outcome): void; reject(error: unknown): void }[] = [];

function startThread(): Worker {
  const workerData: Setting = { caller: CALLER, limitMs: TIME_LIMIT_MS };
  const started = new Worker(new URL("./sandbox-thread.mjs", import.meta.url), { workerData, execArgv: [] });
  return started
    .on("message", (outcome: Outcome) => {
      waiting.shift()?.resolve(outcome);
      if (waiting.length === 0) started.unref();
    })
    .on("error", (error) => {
      thread = undefined;
      for (const { reject } of waiting.splice(0)) reject(error);
    });
}

/** Scripts have a thread of their own, so that a slow one keeps no reply waiting and adds to no model's latency. */
const evaluate = (job: Job): Promise<Outcome> =>
  new Promise((resolve, reject) => {
    thread ??= startThread();
    thread.ref();
    waiting.push({ resolve, reject });
    thread.postMessage(job);
  });

export async function runScript(source: string, input: unknown): Promise<CheckResult> {
  const outcome = await evaluate({ source, input: JSON.stringify(input) });
  if ("thrown" in outcome) {
    const { thrown, timedOut } = outcome;
    if (timedOut) throw new GraderError(`The script ran for more than ${TIME_LIMIT_MS} ms`);
    throw new GraderError(`The script failed: ${thrown.message}`, { cause: Object.assign(new Error(), thrown) });
  }
  const { returned } = outcome;
  const result = Result.safeParse(JSON.parse(returned));
  if (!result.success) throw new GraderError(`The script returned ${clip(returned, 80)}, not true, false or { pass }`);
  return { pass: result.data.pass, reason: result.data.reason ?? `The script returned ${result.data.pass}.` };
}
