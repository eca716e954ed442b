import { randomUUID } from "node:crypto";
import { ConflictError, InputError } from "../core/errors.ts";
import { type Halt, Run } from "../core/run.ts";
import { MICROS_PER_USD } from "../core/trial.ts";
import { collections, keys, slug } from "../store/keys.ts";
import { RunSpec } from "../store/run-spec.ts";
import { readRun, readSpec } from "../store/runs.ts";
import type { Store } from "../store/store.ts";
import { editLedger, haltRun, readLedger, SupersededError, spentOf } from "./ledger.ts";
import type { Runner } from "./services.ts";
import type { Attempt } from "./state.ts";

export const CANCELLED: Halt = { reason: "cancelled", message: "The run was cancelled." };

/** Sorts by suite, then by time. */
export function newRunId(suiteName: string): string {
  const time = new Date().toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "-");
  return `${slug(suiteName)}-${time}-${randomUUID().slice(0, 4)}`;
}

/** Changes the record of a run, unless a later attempt has taken it over. */
export const updateRun = (store: Store, attempt: Attempt, change: Partial<Run>): Promise<Run> =>
  store.records.update(collections.runs, attempt.run, Run, (run) => {
    if (run?.attempt !== attempt.attempt) throw new SupersededError(attempt);
    return { ...run, ...change };
  });

export const isWorking = async (runner: Runner, run: Run): Promise<boolean> =>
  run.status === "running" && runner.isAlive(run.holder);

const atWork = (id: string): ConflictError =>
  new ConflictError(`Run ${id} is being worked already. Wait for it, or stop it with \`bakeoff cancel ${id}\`.`);

/** Of two callers that saw the same record, one gets the next attempt. */
async function launch(
  store: Store,
  runner: Runner,
  spec: RunSpec,
  seen: Run | undefined,
  budgetUsd?: number,
): Promise<void> {
  const { id, snapshot, origin } = spec;
  const attempt = { run: id, attempt: (seen?.attempt ?? 0) + 1 };
  const claimed: Run = {
    ...(seen ?? {
      id,
      suite: snapshot.name,
      fingerprint: snapshot.fingerprint,
      createdAt: new Date().toISOString(),
      origin,
    }),
    version: 1,
    status: "running",
    attempt: attempt.attempt,
    holder: runner.holder(attempt),
    halt: null,
    result: null,
    mail: null,
  };
  await store.records.update(collections.runs, id, Run, (run) => {
    if (run?.attempt !== seen?.attempt && run?.holder !== claimed.holder) throw atWork(id);
    return run?.holder === claimed.holder ? run : claimed;
  });
  await editLedger(store, attempt, (ledger) => {
    const cap = budgetUsd ?? (ledger.cap ? undefined : snapshot.budgetUsd);
    if (cap !== undefined) ledger.cap = Math.round(cap * MICROS_PER_USD);
  });
  await runner.start(attempt);
}

/** Stores the run's spec and starts work. Called again after a crash, it takes up the run that it began. */
export async function startRun(store: Store, runner: Runner, request: Omit<RunSpec, "version">): Promise<void> {
  const spec = RunSpec.parse({ ...request, version: 1 });
  const taken = new ConflictError(
    `The run id ${spec.id} is taken. Choose another, or finish that run with \`bakeoff resume ${spec.id}\`.`,
  );
  if (!(await store.files.create(keys.spec(spec.id), JSON.stringify(spec)))) throw taken;
  const run = await store.records.get(collections.runs, spec.id, Run);
  if (run && run.status !== "running") throw taken;
  if (run && (await isWorking(runner, run))) throw atWork(spec.id);
  // An execution that does not show yet may be about to. Starting it again by the same name is safe; replacing it is not.
  const isUnseen = run?.holder === runner.holder({ run: spec.id, attempt: 1 });
  await launch(store, runner, spec, isUnseen ? undefined : run);
}

/** Runs what is missing, and retries provider and judge errors. `budgetUsd` is the new cap on the whole run. */
export async function resumeRun(
  store: Store,
  runner: Runner,
  id: string,
  { budgetUsd }: { budgetUsd?: number } = {},
): Promise<void> {
  const run = await readRun(store, id);
  if (await isWorking(runner, run)) throw atWork(id);
  const spentUsd = spentOf(await readLedger(store, id)) / MICROS_PER_USD;
  if (budgetUsd !== undefined && budgetUsd < spentUsd) {
    throw new InputError(
      `The budget is a cap on the whole run, which has used $${spentUsd} already. Give more than that.`,
    );
  }
  await launch(store, runner, await readSpec(store, id), run, budgetUsd);
}

/** Workers store their replies in flight, and the run reports what it has. */
export async function cancelRun(store: Store, runner: Runner, id: string): Promise<void> {
  const run = await readRun(store, id);
  if (run.status !== "running") throw new ConflictError(`Run ${id} is not running: it has ${run.status}.`);
  const attempt = { run: id, attempt: run.attempt };
  await haltRun(store, attempt, CANCELLED);
  if (!(await isWorking(runner, run))) await updateRun(store, attempt, { status: "stopped", halt: CANCELLED });
}
