import variant from "@jitl/quickjs-singlefile-mjs-release-sync";
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSHandle,
  type QuickJSWASMModule,
  Scope,
  shouldInterruptAfterDeadline,
} from "quickjs-emscripten-core";
import { z } from "zod";
import { foldName } from "../core/fields.ts";
import { clip } from "../text/abridge.ts";
import type { CheckResult } from "./definition.ts";
import { GraderError } from "./grader-error.ts";
import { TIME_LIMIT_MS, withTimeLimit } from "./time-limit.ts";

/** In pages of 64 KiB: 16 MB to start with, and 128 MB at most. QuickJS's own limit does not hold in WebAssembly. */
const MEMORY = { initial: 256, maximum: 2048 };
const STACK_LIMIT_BYTES = 256 * 2 ** 10;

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

let engine: Promise<QuickJSWASMModule> | undefined;

function resultOf(context: QuickJSContext, scope: Scope, promise: QuickJSHandle): QuickJSHandle {
  context.unwrapResult(context.runtime.executePendingJobs());
  const state = context.getPromiseState(promise);
  if (state.type === "pending") throw new Error("it returned a promise that never settles");
  return scope.manage(context.unwrapResult(state));
}

/** A fresh QuickJS runtime has no files, network, timers or environment, and keeps nothing between trials. */
const evaluate = (quickJs: QuickJSWASMModule, source: string, input: unknown): string =>
  Scope.withScope((scope) => {
    const runtime = scope.manage(
      quickJs.newRuntime({
        maxStackSizeBytes: STACK_LIMIT_BYTES,
        interruptHandler: shouldInterruptAfterDeadline(Date.now() + TIME_LIMIT_MS),
        moduleLoader: (name) => (name === "grader" ? source : { error: new Error(`it cannot import ${name}`) }),
      }),
    );
    const context = scope.manage(runtime.newContext());
    context.setProp(context.global, "input", scope.manage(context.newString(JSON.stringify(input))));
    const evaluated = scope.manage(context.unwrapResult(context.evalCode(CALLER, "caller", { type: "module" })));
    return context.getString(scope.manage(context.getProp(resultOf(context, scope, evaluated), "default")));
  });

export async function runScript(source: string, input: unknown): Promise<CheckResult> {
  const loading = (engine ??= newQuickJSWASMModuleFromVariant(
    newVariant(variant, { wasmMemory: new WebAssembly.Memory(MEMORY) }),
  ));
  const quickJs = await loading;
  if (engine !== loading) return runScript(source, input);
  const started = Date.now();
  let returned: string;
  try {
    // The outer limit catches a built-in that runs long without looking at QuickJS's own.
    returned = withTimeLimit("The script", () => evaluate(quickJs, source, input), 2 * TIME_LIMIT_MS);
  } catch (error) {
    // A script that was cut off can leave the engine's memory in any state.
    engine = undefined;
    throw Date.now() - started < TIME_LIMIT_MS
      ? error
      : new GraderError(`The script ran for more than ${TIME_LIMIT_MS} ms`);
  }
  const result = Result.safeParse(JSON.parse(returned));
  if (!result.success) throw new GraderError(`The script returned ${clip(returned, 80)}, not true, false or { pass }`);
  return { pass: result.data.pass, reason: result.data.reason ?? `The script returned ${result.data.pass}.` };
}
