import { setTimeout as sleep } from "node:timers/promises";
import { InputError, NotFoundError, unless } from "../core/errors.ts";
import type { Run } from "../core/run.ts";
import { hasTrials } from "../features/delete/survey.ts";
import type { Resumption } from "../pipeline/control.ts";
import { isWorking, newRunId, resumeRun, startRun } from "../pipeline/control.ts";
import { mendRun } from "../pipeline/mend.ts";
import type { Progress } from "../pipeline/progress.ts";
import { readProgress } from "../pipeline/progress.ts";
import { connectAll } from "../pipeline/providers.ts";
import { checkBlobs, saveBlobs } from "../store/blobs.ts";
import { keys } from "../store/keys.ts";
import { type RunSpec, runsNeededBy } from "../store/run-spec.ts";
import { readRun, readSpec } from "../store/runs.ts";
import type { Frozen } from "../suite/snapshot.ts";
import type { Backend } from "./backend.ts";
import { asHashedToday } from "./hashed-today.ts";
import { checkAgainst } from "./requirements.ts";

/** Told how a run goes. */
export interface Observer {
  /** Just before work begins. */
  begins?(spec: RunSpec, resumed: boolean): void;
  /** A resume has found these files damaged, and makes good what it can. */
  mends?(damage: string[]): void;
  /** The deployed stack has the run, which now goes on without this process. */
  handedOver?(): void;
  /** The run's last process is silent, and is waited for until then, in epoch milliseconds. */
  awaitsHolder?(until: number): void;
  progress?(progress: Progress): void;
  /** However it ended. */
  ended?(): void;
}

/** Step Functions can take a moment to know of an execution, and its status event a moment to mark one that failed. */
const MOST_SILENT_POLLS = 10;

async function waitForEnd({ store, runner }: Backend, id: string): Promise<Run> {
  for (let silent = 0; ; await sleep(1000)) {
    const run = await readRun(store, id);
    silent = (await isWorking(runner, run)) ? 0 : silent + 1;
    if (run.status !== "running" || silent > MOST_SILENT_POLLS) return run;
  }
}

/** Begins a run and waits for its end. A fault in its set-up is thrown, since there is no report worth reading. */
async function follow(backend: Backend, spec: RunSpec, observer: Observer, begin: () => Promise<void>): Promise<Run> {
  let following = true;
  const poll = async (): Promise<void> => {
    const progress = await readProgress(backend.store, spec.id, spec);
    if (following) observer.progress?.(progress);
  };
  // A read that fails must not disturb the run.
  const timer = observer.progress && setInterval(() => poll().catch(() => {}), backend.local ? 250 : 1000);
  try {
    await begin();
    if (!backend.local) observer.handedOver?.();
    const run = await waitForEnd(backend, spec.id);
    if (run.halt?.reason !== "set-up") return run;
    throw new InputError(
      `${run.halt.message}\nRun ${run.id} has stopped. If a key or an address was wrong, mend it and go on with ` +
        `\`bakeoff resume ${run.id}${backend.flags}\`. If the suite was wrong, mend it and start a new run.`,
    );
  } finally {
    following = false;
    clearInterval(timer);
    observer.ended?.();
  }
}

/** A missing key is found before anything is stored. On AWS the keys are in the secret, and preflight finds it. */
async function checkKeys({ local, services }: Backend, spec: RunSpec): Promise<void> {
  if (local) await connectAll(services.providers, spec.snapshot);
}

export async function resume(
  backend: Backend,
  id: string,
  resumption: Resumption,
  observer: Observer = {},
): Promise<Run> {
  const spec = await readSpec(backend.store, id);
  await checkKeys(backend, spec);
  const { store, runner } = backend;
  if (spec.against) await checkAgainst(store, spec.against, id);
  async function mend(run: Run): Promise<boolean> {
    const damage = await mendRun(store, run, spec);
    if (damage.length > 0) observer.mends?.(damage.map(({ summary }) => summary));
    return damage.length > 0;
  }
  observer.begins?.(spec, true);
  return follow(backend, spec, observer, () =>
    resumeRun(store, runner, id, { ...resumption, mend, onWait: observer.awaitsHolder }),
  );
}

const identityOf = ({ snapshot, origin, batch }: RunSpec): string =>
  JSON.stringify([snapshot.fingerprint, snapshot.entries.map(({ id, role, hash }) => [id, role, hash]), origin, batch]);

/** Starts a run and follows it to its end. The same run under an id that it already has is resumed. */
export async function launch(
  backend: Backend,
  frozen: Frozen,
  {
    id,
    origin = { kind: "manual" },
    batch = false,
    against,
    findsWorse,
  }: Partial<Pick<RunSpec, "id" | "origin" | "batch" | "against">> & { findsWorse?: boolean },
  observer: Observer = {},
): Promise<Run> {
  const { store } = backend;
  const spec: RunSpec = {
    version: 1,
    id: id ?? newRunId(frozen.snapshot.name),
    origin,
    batch,
    against,
    snapshot: findsWorse ? { ...frozen.snapshot, findsWorse } : frozen.snapshot,
  };
  if (against !== undefined) await checkAgainst(store, against, spec.id);
  const begun = await readRun(store, spec.id).catch(unless(NotFoundError));
  if (begun) {
    const before = await readSpec(store, spec.id);
    const { budgetUsd } = spec.snapshot;
    // A fresh freeze mends the run's blobs.
    await checkBlobs(store, before.snapshot).catch(() => saveBlobs(store, frozen));
    if (
      identityOf({ ...before, snapshot: await asHashedToday(store, before.snapshot, spec.snapshot) }) ===
      identityOf(spec)
    ) {
      // A cap that a resume has raised stands, unless the suite now names another.
      const cap = budgetUsd === before.snapshot.budgetUsd ? undefined : budgetUsd;
      return resume(backend, spec.id, { budgetUsd: cap, now: spec.snapshot }, observer);
    }
    throw new InputError(`Run ${spec.id} was frozen from a different suite or other entries. Choose another --id.`);
  }
  // Another suite would take them for its own.
  if (id !== undefined && (await store.files.get(keys.spec(id))) === undefined && (await hasTrials(store, id)))
    throw new InputError(
      `The store still holds replies of an earlier run ${id}. Choose another --id, or run \`bakeoff delete ${id}${backend.flags}\`.`,
    );
  await checkKeys(backend, spec);
  observer.begins?.(spec, false);
  async function prepare(): Promise<void> {
    // The runs that this one needs may have been deleted just now.
    for (const needed of runsNeededBy(spec)) await readRun(store, needed);
    await saveBlobs(store, frozen);
  }
  return follow(backend, spec, observer, () => startRun(store, backend.runner, spec, prepare));
}
