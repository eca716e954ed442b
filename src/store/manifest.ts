import { z } from "zod";
import { DamageError } from "../core/errors.ts";
import { Run } from "../core/run.ts";
import type { Verdict } from "../core/trial.ts";
import { countOf } from "../stats/count.ts";
import { sum } from "../stats/sum.ts";
import { collections, keys, type ReportFile } from "./keys.ts";
import { checksum } from "./seal.ts";
import { putRecord, type Store } from "./store.ts";

/** Of one shard: verdicts, those that passed, those that failed, and the replies behind them. */
const Tally = z.tuple([z.int(), z.int(), z.int(), z.int()]);
export type Tally = z.infer<typeof Tally>;

/**
 * What a run had stored when an attempt ended. A line's checksum cannot show that the line is gone, and a report,
 * which other programs read, holds no checksum.
 */
const Manifest = z.object({
  version: z.literal(1),
  attempt: z.int(),
  /** By shard name. */
  shards: z.record(z.string(), Tally),
  /** Checksums, by file name. */
  reports: z.record(z.string(), z.string()),
});
export type Manifest = z.infer<typeof Manifest>;

/** However often the judge was asked, it counts once. */
export const repliesBehind = ({ calls, judge }: Verdict): number => calls + (judge ? 1 : 0);

export const tallyOf = (verdicts: Verdict[]): Tally => [
  verdicts.length,
  countOf(verdicts, ({ status }) => status === "passed"),
  countOf(verdicts, ({ status }) => status === "failed"),
  sum(verdicts.map(repliesBehind)),
];

/** Undefined while an attempt is at work, after one that was cut short, and for a run of version 0.1.0. */
export async function readManifest(store: Store, run: string): Promise<Manifest | undefined> {
  const record = await store.records.get(collections.runs, run, Run);
  if (!record || record.status === "running") return undefined;
  const manifest = await store.records.get(collections.manifests, run, Manifest);
  return manifest?.attempt === record.attempt ? manifest : undefined;
}

export const saveManifest = (store: Store, run: string, manifest: Omit<Manifest, "version">): Promise<void> =>
  putRecord(store, collections.manifests, run, { version: 1, ...manifest });

/** Stores a run's report, and returns what a manifest keeps of it. */
export async function saveReportFiles(
  store: Store,
  run: string,
  files: [name: ReportFile, text: string][],
): Promise<Manifest["reports"]> {
  for (const [name, text] of files) await store.files.put(keys.report(run, name), text);
  const reports = Object.fromEntries(files.map(([name, text]) => [name, checksum(text)]));
  // An attempt that has ended gets a new report when its judge is calibrated.
  const manifest = await readManifest(store, run);
  if (manifest) await saveManifest(store, run, { ...manifest, reports });
  return reports;
}

export async function readReportFile(store: Store, run: string, name: ReportFile): Promise<string | undefined> {
  const key = keys.report(run, name);
  const stated = (await readManifest(store, run))?.reports[name];
  const text = await store.files.get(key);
  if (stated === undefined || (text !== undefined && checksum(text) === stated)) return text;
  const fault = text === undefined ? "it is missing" : "it has changed since it was written";
  throw new DamageError(store.files.locate(key), fault);
}
