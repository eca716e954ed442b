import { z } from "zod";
import type { Kept } from "../core/kept.ts";
import { Hashes } from "../core/run.ts";
import { Entry, kindOf } from "../entries/entry.ts";
import { Case, type CaseOutline } from "./case.ts";
import { Settings } from "./settings.ts";

/** Rows are stored, worked and read back this many at a time, which bounds memory at any run size. */
export const CHUNK_ROWS = 1000;
export const chunkOf = (row: number): number => Math.floor(row / CHUNK_ROWS);

/** A case at its frozen place. A tuning case has one row for each prompt variant, with that variant's index. */
export const Row = Case.extend({ variant: z.int().optional() });
export type Row = z.infer<typeof Row>;
export type KeptRow = Kept<Row, CaseOutline>;

export const FrozenEntry = Entry.extend({
  /** Of what it is asked with: provider, API, model, parameters, own prompt and tools, or recorded outputs. */
  hash: z.string(),
  /** For a recorded entry, the blob of `RecordedOutput` lines at [seed − 1][chunk]. */
  recorded: z.array(z.array(z.string())).optional(),
  /** Set when its replies come from an earlier run, which got through this many rows, with this variant. */
  replay: z
    .object({
      run: z.string(),
      /** The run that paid for them, where that is not `run`. */
      source: z.string().optional(),
      rows: z.int(),
      variant: z.int().optional(),
      /** The judge's replies are not taken over, but asked for again. */
      rejudge: z.boolean().optional(),
    })
    .optional(),
  /** Earlier chances that this challenger, or another late entrant, had to win on these cases. */
  earlierLooks: z
    .object({
      /** The run that it joined late, and the others that have joined that. */
      late: z.int(),
      /** Its own comparisons, by the versions that were served on the two sides. */
      byServed: z.record(z.string(), z.int()),
      /** Runs whose record of their looks is damaged. Each counts as one. */
      unread: z.int().optional(),
    })
    .optional(),
});
export type FrozenEntry = z.infer<typeof FrozenEntry>;

/** This run pays for its replies. */
export const isCalled = (entry: FrozenEntry): boolean => kindOf(entry).paid && !entry.replay;

/**
 * A frozen suite. Prices are filled in and scripts are inlined. Cases and recorded outputs are in blobs of JSON
 * lines, named by their SHA-256, so that runs of one suite share them.
 */
export const Snapshot = Settings.extend({
  version: z.literal(1),
  entries: z.array(FrozenEntry),
  /** Rows lie in this order: tuning, regression, then capability cases, shuffled with each cluster kept together. */
  rows: z.object({ tuning: z.int(), regression: z.int(), capability: z.int() }),
  /** The blob of `Row` lines for each chunk. */
  chunks: z.array(z.string()),
  /** `rows` counts from row 0, `units` counts clusters or cases. Without early stopping there is one look. */
  looks: z.array(z.object({ rows: z.int(), units: z.int(), share: z.number() })).min(1),
  /** The answer set: the expected answers, if they are a few short ones. A reply that names several has not given the right one. */
  labels: z.array(z.string()).optional(),
  /** The reply that answers nothing and passes most often. Only sought where a challenger can win within the margin. */
  decoy: z.object({ what: z.string(), passRate: z.number() }).optional(),
  /** Short hashes of a few capability cases. Suites that share most of their cases share some of these. */
  caseSample: z.array(z.string()).default([]),
  /** The run is to show whether a challenger is worse, so none is stopped as unlikely to win. */
  findsWorse: z.boolean().optional(),
  /** Of the code that grades its runs. */
  gradingVersion: z.int().default(1),
  hashes: Hashes,
  /** Of the judge, its prompt and the suite's rubrics. A calibration holds for runs that share it. */
  judgeHash: z.string().optional(),
  /** Of the three hashes. Entries are not in it, so that a late entrant can join. */
  fingerprint: z.string(),
});
export type Snapshot = z.infer<typeof Snapshot>;

export interface Frozen {
  snapshot: Snapshot;
  /** In their frozen order. */
  rows: KeptRow[];
  /** Name and text of each blob. A generator, so that a large suite is never held twice. */
  blobs(): Iterable<[name: string, text: string]>;
}

export const rowCount = ({ rows }: Snapshot): number => rows.tuning + rows.regression + rows.capability;

export function entryAt({ entries }: Snapshot, index: number): FrozenEntry {
  const entry = entries[index];
  if (!entry) throw new Error(`The suite has no entry ${index}.`);
  return entry;
}
