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
import { moneyUsed } from "../text/format.ts";
import { editLedger, haltRun, readLedger, SupersededError, spendingOf, sumOverLanes } from "./ledger.ts";
import { withEarlierLooks, withoutLooks } from "./looks-taken.ts";
import { recountLedger } from "./recount-ledger.ts";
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

/** Told until when a process that may have died is waited for, in epoch milliseconds. */
export type OnWait = (until: number) => void;

/** The run as it stands once a process that has fallen silent has been waited out. */
async function afterSilence(store: Store, runner: Runner, id: string, onWait: OnWait = () => {}): Promise<Run> {
  const { status, holder } = await readRun(store, id);
  if (status === "running") await runner.waitOut?.(holder, onWait);
  return readRun(store, id);
}

const atWork = (id: string): ConflictError =>
  new ConflictError(`Run ${id} is being worked already. Wait for it, or stop it with \`bakeoff cancel ${id}\`.`);

export interface Resumption {
  /** The new cap on the whole run. */
  budgetUsd?: number;
  /** The same suite as it is now, for its prices and concurrency. */
  now?: Snapshot;
  onWait?: OnWait;
  /** Clears away damage once no worker is left. True if there was any. */
  mend?(run: Run): Promise<boolean>;
}

/** Of two callers that saw the same record, one gets the next attempt. */
async function launch(
  store: Store,
  runner: Runner,
  spec: RunSpec,
  seen: Run | undefined,
  { budgetUsd, now, halt }: Resumption & { halt?: Halt } = {},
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
  const isRevised = next.revisions !== spec.revisions;
  if (isRevised && next.revisions?.at(-1)?.includes("prices"))
    await recountLedger(store, attempt, next, claimed.createdAt);
  if (next !== spec) await store.files.put(keys.spec(id), seal(next, keys.spec(id)));
  await editLedger(store, attempt, (ledger) => {
    ledger.halt ??= halt ?? null;
    if (isRevised) ledger.uncounted = -sumOverLanes(ledger, ({ done }) => done);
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
  const { budgetUsd, now, onWait } = resumption;
  const run = await afterSilence(store, runner, id, onWait);
  if (await isWorking(runner, run)) throw atWork(id);
  const mended = await resumption.mend?.(run);
  const spending = spendingOf(await readLedger(store, id));
  // A corrected price may bring what was used down.
  if (budgetUsd !== undefined && !now && budgetUsd < spending.billedUsd + spending.presumedUsd - spending.doubtfulUsd) {
    throw new InputError(
      `The budget is a cap on the whole run, which has used ${moneyUsed(spending)}. Give more than that.`,
    );
  }
  const spec = await readSpec(store, id);
  if (mended || !(await staysAsItIs(store, run, spec, now))) await launch(store, runner, spec, run, resumption);
}

/** Workers store their replies in flight and cancel their batches, and the run reports what it has. */
export async function cancelRun(store: Store, runner: Runner, id: string, onWait?: OnWait): Promise<void> {
  const hasBatches = Object.keys((await readLedger(store, (await readRun(store, id)).id)).openBatches).length > 0;
  const run = await (hasBatches ? afterSilence(store, runner, id, onWait) : readRun(store, id));
  const working = await isWorking(runner, run);
  // Only a step has the providers' keys, so an attempt that is cancelled from the start does the cancelling.
  if (hasBatches && !working) return launch(store, runner, await readSpec(store, id), run, { halt: CANCELLED });
  if (run.status !== "running") throw new ConflictError(`Run ${id} is not running: it has ${run.status}.`);
  const attempt = { run: id, attempt: run.attempt };
  await haltRun(store, attempt, CANCELLED);
  if (!working) await updateRun(store, attempt, { status: "stopped", halt: CANCELLED });
}
