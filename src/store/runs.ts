import { DamageError, NotFoundError, unless } from "../core/errors.ts";
import { RunId } from "../core/ids.ts";
import { Calibration, Report } from "../core/report.ts";
import { Run } from "../core/run.ts";
import type { Snapshot } from "../suite/snapshot.ts";
import { collections, keys } from "./keys.ts";
import { readReportFile } from "./manifest.ts";
import { readJson } from "./read-json.ts";
import { RunSpec } from "./run-spec.ts";
import { type OnDamage, unseal } from "./seal.ts";
import type { Store } from "./store.ts";

/** An id is checked before it becomes part of a key. */
async function ofRun<T>(id: string, read: () => Promise<T | undefined>): Promise<T> {
  const found = RunId.safeParse(id).success ? await read() : undefined;
  if (found === undefined)
    throw new NotFoundError(`There is no run "${id}" in this store. \`bakeoff runs\` lists them.`);
  return found;
}

export const readRun = (store: Store, id: string): Promise<Run> =>
  ofRun(id, () => store.records.get(collections.runs, id, Run));

export const readSpec = (store: Store, id: string): Promise<RunSpec> =>
  ofRun(id, async () => {
    const spec = await readJson(store, keys.spec(id), RunSpec);
    if (spec || !(await store.records.get(collections.runs, id, Run))) return spec;
    throw new DamageError(store.files.locate(keys.spec(id)), "it is missing");
  });

export async function readReport(store: Store, id: string): Promise<Report> {
  const { status, result } = await readRun(store, id);
  // Until this attempt has a result, the stored report is an earlier attempt's.
  if (!result) {
    const why = status === "finished" ? "" : ` yet: it is ${status === "running" ? "still running" : "to be resumed"}`;
    throw new NotFoundError(`Run ${id} has no report${why}.`);
  }
  const location = store.files.locate(keys.report(id, "report.json"));
  const text = await readReportFile(store, id, "report.json");
  if (text === undefined) throw new DamageError(location, "it is missing");
  const report = unseal(text, "", Report, location);
  // A run of version 0.1.0 has no manifest, but its record has the decision.
  if (report.decision.outcome === result.outcome && report.decision.entry === result.entry) return report;
  throw new DamageError(location, "its decision is not the one that the run recorded");
}

/** Newest first. A run whose record is damaged is passed over, and `onDamage` is told unless it is another suite's. */
export async function listRuns(store: Store, suite: string | undefined, onDamage: OnDamage): Promise<Run[]> {
  const damaged = new Map<string, DamageError>();
  const runs = await store.records.list(collections.runs, Run, (damage, id) => damaged.set(id, damage));
  for (const [id, damage] of damaged) {
    const spec =
      suite === undefined ? undefined : await readJson(store, keys.spec(id), RunSpec).catch(unless(DamageError));
    if (!spec || spec.snapshot.name === suite) onDamage(damage);
  }
  return runs
    .filter((run) => suite === undefined || run.suite === suite)
    .sort((one, other) => (one.createdAt + one.id < other.createdAt + other.id ? 1 : -1));
}

export const readCalibration = async (store: Store, { judgeHash }: Snapshot): Promise<Calibration | undefined> =>
  judgeHash === undefined ? undefined : readJson(store, keys.calibration(judgeHash), Calibration);
