import { NotFoundError } from "../core/errors.ts";
import { RunId } from "../core/ids.ts";
import { Calibration, Report } from "../core/report.ts";
import { Run } from "../core/run.ts";
import type { Snapshot } from "../suite/snapshot.ts";
import { collections, keys } from "./keys.ts";
import { readJson } from "./read-json.ts";
import { RunSpec } from "./run-spec.ts";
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
  ofRun(id, () => readJson(store, keys.spec(id), RunSpec));

export async function readReport(store: Store, id: string): Promise<Report> {
  const { status, result } = await readRun(store, id);
  // Until this attempt has a result, the stored report is an earlier attempt's.
  const report = result && (await readJson(store, keys.report(id, "report.json"), Report));
  if (report) return report;
  const why = status === "finished" ? "" : ` yet: it is ${status === "running" ? "still running" : "to be resumed"}`;
  throw new NotFoundError(`Run ${id} has no report${why}.`);
}

/** Newest first. */
export const listRuns = async (store: Store, suite?: string): Promise<Run[]> =>
  (await store.records.list(collections.runs, Run))
    .filter((run) => suite === undefined || run.suite === suite)
    .sort((one, other) => (one.createdAt + one.id < other.createdAt + other.id ? 1 : -1));

export const readCalibration = async (store: Store, { judgeHash }: Snapshot): Promise<Calibration | undefined> =>
  judgeHash === undefined ? undefined : readJson(store, keys.calibration(judgeHash), Calibration);
