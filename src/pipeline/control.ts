import { randomUUID } from "node:crypto";
import { ConflictError, DamageError, InputError, unless } from "../core/errors.ts";
import { canonical } from "../core/hash.ts";
import { type Halt, Run } from "../core/run.ts";
import { MICROS_PER_USD } from "../core/trial.ts";
import { GRADING_VERSION } from "../grading/grader.ts";
import { attemptsBefore, waitForDeletion } from "../store/deletions.ts";
import { collections, keys, slug } from "../store/keys.ts";
import { RunSpec } from "../store/run-spec.ts";
import { readReport, readRun, readSpec } from "../store/runs.ts";
import { seal } from "../store/seal.ts";
import type { Store } from "../store/store.ts";
import type { Snapshot } from "../suite/snapshot.ts";
import { editLedger, haltRun, readLedger, SupersededError, spentOf, sumOverLanes } from "./ledger.ts";
import { withEarlierLooks, withoutLooks } from "./looks-taken.ts";
import { revised } from "./revise.ts";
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

export interface Resumption {
  /** The new cap on the whole run. */
  budgetUsd?: number;
  /** The same suite as it is now, for its prices and concurrency. */
  now?: Snapshot;
  /** Damaged verdicts have been cleared away, and are to be graded again. */
  mended?: boolean;
}

/** Of two callers that saw the same record, one gets the next attempt. */
async function launch(
  store: Store,
  runner: Runner,
  spec: RunSpec,
  seen: Run | undefined,
  { budgetUsd, now }: Resumption = {},
): Promise<void> {
  const { id, snapshot, origin } = spec;
  const next = revised(spec, now);
  const attempt = { run: id, attempt: Math.max(seen?.attempt ?? 0, await attemptsBefore(store, id)) + 1 };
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
  if (next !== spec) await store.files.put(keys.spec(id), seal(next, keys.spec(id)));
  await editLedger(store, attempt, (ledger) => {
    if (next.revisions !== spec.revisions) ledger.uncounted = -sumOverLanes(ledger, ({ done }) => done);
    const cap = budgetUsd ?? (ledger.cap ? undefined : snapshot.budgetUsd);
    if (cap !== undefined) ledger.cap = Math.round(cap * MICROS_PER_USD);
  });
  await runner.start(attempt);
}

/**
 * Stores the run's spec and starts work. Called again after a crash, it takes up the run that it began. `prepare` runs
 * between the two, when no deletion can take what the spec names.
 */
export async function startRun(
  store: Store,
  runner: Runner,
  request: Omit<RunSpec, "version">,
  prepare?: () => Promise<void>,
): Promise<void> {
  const asked = RunSpec.parse({ ...request, version: 1 });
  const firstAttempt = (await attemptsBefore(store, asked.id)) + 1;
  const taken = new ConflictError(
    `The run id ${asked.id} is taken. Choose another, or finish that run with \`bakeoff resume ${asked.id}\`.`,
  );
  // A suite that an earlier version froze and pushed is graded by this one.
  const spec = await withEarlierLooks(store, { ...asked, snapshot: revised(asked).snapshot });
  if (!(await store.files.create(keys.spec(spec.id), seal(spec, keys.spec(spec.id))))) {
    const stored = await readSpec(store, spec.id);
    if (![asked, spec].some((each) => canonical(withoutLooks(each)) === canonical(withoutLooks(stored)))) throw taken;
  }
  const run = await store.records.get(collections.runs, spec.id, Run);
  if (run && run.status !== "running") throw taken;
  if (run && (await isWorking(runner, run))) throw atWork(spec.id);
  await waitForDeletion(store);
  await prepare?.();
  // An execution that does not show yet may be about to. Starting it again by the same name is safe; replacing it is not.
  const isUnseen = run?.holder === runner.holder({ run: spec.id, attempt: firstAttempt });
  await launch(store, runner, await readSpec(store, spec.id), isUnseen ? undefined : run);
}

/** A finished run of an earlier version keeps its verdicts and its decision, unless there is something to mend. */
async function staysAsItIs(store: Store, run: Run, spec: RunSpec, now?: Snapshot): Promise<boolean> {
  if (!run.result || run.status !== "finished" || spec.snapshot.gradingVersion === GRADING_VERSION) return false;
  if (revised(spec, now).revisions?.at(-1)?.includes("prices")) return false;
  const report = await readReport(store, run.id).catch(unless(DamageError));
  return report?.findings.every(({ code }) => code !== "provider-errors" && code !== "grader-errors") ?? false;
}

/** Runs what is missing, and retries provider and judge errors. */
export async function resumeRun(store: Store, runner: Runner, id: string, resumption: Resumption = {}): Promise<void> {
  const { budgetUsd, now } = resumption;
  const run = await readRun(store, id);
  if (await isWorking(runner, run)) throw atWork(id);
  const spentUsd = spentOf(await readLedger(store, id)) / MICROS_PER_USD;
  if (budgetUsd !== undefined && budgetUsd < spentUsd) {
    throw new InputError(
      `The budget is a cap on the whole run, which has used $${spentUsd} already. Give more than that.`,
    );
  }
  const spec = await readSpec(store, id);
  if (resumption.mended || !(await staysAsItIs(store, run, spec, now)))
    await launch(store, runner, spec, run, resumption);
}

/** Workers store their replies in flight, and the run reports what it has. */
export async function cancelRun(store: Store, runner: Runner, id: string): Promise<void> {
  const run = await readRun(store, id);
  if (run.status !== "running") throw new ConflictError(`Run ${id} is not running: it has ${run.status}.`);
  const attempt = { run: id, attempt: run.attempt };
  await haltRun(store, attempt, CANCELLED);
  if (!(await isWorking(runner, run))) await updateRun(store, attempt, { status: "stopped", halt: CANCELLED });
}
