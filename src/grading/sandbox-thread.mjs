// JavaScript, since Node 20 cannot start a thread from TypeScript and the tests run the source. `tsc` checks it all the same.
import { createContext, Script } from "node:vm";
import { parentPort, workerData } from "node:worker_threads";
import variant from "@jitl/quickjs-singlefile-mjs-release-sync";
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  Scope,
  shouldInterruptAfterDeadline,
} from "quickjs-emscripten-core";

/** In pages of 64 KiB: 16 MB to start with, and 128 MB at most. QuickJS's own limit does not hold in WebAssembly. */
const MEMORY = { initial: 256, maximum: 2048 };
const STACK_LIMIT_BYTES = 256 * 2 ** 10;

/** @type {import("./sandbox.ts").Setting} */
const { caller, limitMs } = workerData;

const newEngine = () =>
  newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmMemory: new WebAssembly.Memory(MEMORY) }));
let engine = await newEngine();

/**
 * A fresh QuickJS runtime has no files, network, timers or environment, and keeps nothing between trials.
 * @type {(job: import("./sandbox.ts").Job) => string}
 */
const evaluate = ({ source, input }) =>
  Scope.withScope((scope) => {
    const runtime = scope.manage(
      engine.newRuntime({
        maxStackSizeBytes: STACK_LIMIT_BYTES,
        interruptHandler: shouldInterruptAfterDeadline(Date.now() + limitMs),
        moduleLoader: (name) => (name === "grader" ? source : { error: new Error(`it cannot import ${name}`) }),
      }),
    );
    const context = scope.manage(runtime.newContext());
    context.setProp(context.global, "input", scope.manage(context.newString(input)));
    const promise = scope.manage(context.unwrapResult(context.evalCode(caller, "caller", { type: "module" })));
    context.unwrapResult(runtime.executePendingJobs());
    const state = context.getPromiseState(promise);
    if (state.type === "pending") throw new Error("it returned a promise that never settles");
    return context.getString(scope.manage(context.getProp(scope.manage(context.unwrapResult(state)), "default")));
  });

const [outer, work] = [createContext({ evaluate }), new Script("evaluate(job)")];

/** @type {(job: import("./sandbox.ts").Job) => Promise<import("./sandbox.ts").Outcome>} */
async function outcomeOf(job) {
  const started = Date.now();
  try {
    // The outer limit catches a built-in that runs long without looking at QuickJS's own.
    return { returned: work.runInContext(Object.assign(outer, { job }), { timeout: 2 * limitMs }) };
  } catch (error) {
    const timedOut = Date.now() - started >= limitMs;
    // A script that was cut off can leave the engine's memory in any state.
    engine = await newEngine();
    const { name = "Error", message = String(error) } = /** @type {Partial<Error>} */ (error);
    return { thrown: { name, message }, timedOut };
  }
}

let queue = Promise.resolve();
parentPort?.on("message", (job) => {
  queue = queue.then(async () => parentPort?.postMessage(await outcomeOf(job)));
});
