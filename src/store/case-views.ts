import pMap from "p-map";
import { Transcript, Verdict } from "../core/trial.ts";
import { pricedAt } from "../providers/pricing/cost.ts";
import { questionOf } from "../suite/question.ts";
import type { Row } from "../suite/snapshot.ts";
import { chunkOf, entryAt } from "../suite/snapshot.ts";
import { readChunk } from "./blobs.ts";
import type { RunSpec } from "./run-spec.ts";
import { isCurrent } from "./run-spec.ts";
import type { Shard, Store } from "./store.ts";
import { transcriptId } from "./transcript-id.ts";
import { shardsAt } from "./verdicts.ts";

/** Lets a caller keep only what it needs of each transcript, before the next is read. */
type Trim = (transcript: Transcript) => Transcript;

async function trialsOn(
  store: Store,
  spec: RunSpec,
  shard: Shard,
  rows: number[],
  trim: Trim,
): Promise<Map<number, TrialView>> {
  const entry = entryAt(spec.snapshot, shard.entry);
  const trials = new Map<number, TrialView>(
    rows.map((row) => [row, { entry: entry.id, seed: shard.seed, verdict: undefined, calls: [], judgeCalls: [] }]),
  );
  for (const stored of await store.verdicts(shard).all()) {
    const trial = trials.get(Verdict.shape.row.parse((stored as Verdict).row));
    if (trial && isCurrent(spec, stored as Verdict)) trial.verdict = Verdict.parse(stored);
  }
  const transcripts = await store.transcripts(shard);
  const ids = transcripts.ids().filter((id) => trials.has(transcriptId.rowOf(id)));
  // A later step or try has the longer or the greater id.
  ids.sort((one, other) => one.length - other.length || (one < other ? -1 : 1));
  const read = async (id: string): Promise<[string, Transcript]> => [
    id,
    trim(pricedAt(Transcript.parse(await transcripts.get(id)), transcriptId.isJudge(id) ? spec.snapshot.judge : entry)),
  ];
  for (const [id, transcript] of await pMap(ids, read, { concurrency: 8 }).finally(() => transcripts.close())) {
    trials.get(transcriptId.rowOf(id))?.[transcriptId.isJudge(id) ? "judgeCalls" : "calls"].push(transcript);
  }
  return trials;
}

/** The cases at these rows, in the order asked, each with all its trials. */
export async function readCaseViews(
  store: Store,
  spec: RunSpec,
  rows: number[],
  trim: Trim = (whole) => whole,
): Promise<CaseView[]> {
  const views = new Map<number, CaseView>();
  for (const chunk of new Set(rows.map(chunkOf))) {
    const here = rows.filter((row) => chunkOf(row) === chunk);
    const shards = await pMap(shardsAt(spec, chunk), (shard) => trialsOn(store, spec, shard, here, trim), {
      concurrency: 4,
    });
    for (const [index, row] of await readChunk(store, spec.snapshot, chunk)) {
      if (!here.includes(index)) continue;
      views.set(index, {
        row,
        question: questionOf(spec.snapshot, row),
        trials: shards.flatMap((trials) => trials.get(index) ?? []),
      });
    }
  }
  return rows.flatMap((row) => views.get(row) ?? []);
}

export interface TrialView {
  entry: string;
  seed: number;
  /** Undefined if the trial has not run. */
  verdict: Verdict | undefined;
  /** The entry's calls, in order. The last one holds the answer. */
  calls: Transcript[];
  judgeCalls: Transcript[];
}

/** One case with every trial of it, for the explorer and for `show`. */
export interface CaseView {
  row: Row;
  /** What was asked, less the suite's system prompt, as one text. */
  question: string;
  trials: TrialView[];
}
