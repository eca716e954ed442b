import pMap from "p-map";
import { DamageError } from "../core/errors.ts";
import { Transcript, type Verdict } from "../core/trial.ts";
import { pricedAt } from "../providers/pricing/cost.ts";
import { questionOf } from "../suite/question.ts";
import type { Row } from "../suite/snapshot.ts";
import { chunkOf, entryAt } from "../suite/snapshot.ts";
import { readChunk } from "./blobs.ts";
import type { RunSpec } from "./run-spec.ts";
import type { Shard, Store } from "./store.ts";
import { lacksReplies, transcriptId } from "./transcript-id.ts";
import { readShards, shardsAt } from "./verdicts.ts";

/** Lets a caller keep only what it needs of each transcript, before the next is read. */
type Trim = (transcript: Transcript) => Transcript;

interface Options {
  trim?: Trim;
  /** A trial whose replies are damaged says so, in place of an error. */
  passOverDamage?: boolean;
}

async function trialsOn(
  store: Store,
  spec: RunSpec,
  { shard, verdicts }: { shard: Shard; verdicts: Verdict[] },
  rows: number[],
  { trim = (whole) => whole, passOverDamage }: Options,
): Promise<Map<number, TrialView>> {
  const entry = entryAt(spec.snapshot, shard.entry);
  const trials = new Map<number, TrialView>(
    rows.map((row) => [row, { entry: entry.id, seed: shard.seed, verdict: undefined, calls: [], judgeCalls: [] }]),
  );
  function markDamaged(trial: TrialView | undefined, error: unknown): undefined {
    if (!passOverDamage || !(error instanceof DamageError)) throw error;
    if (trial) trial.damage = error.summary;
  }
  const transcripts = await store.transcripts(shard);
  const ids = transcripts.ids().filter((id) => trials.has(transcriptId.rowOf(id)));
  // A later step or try has the longer or the greater id.
  ids.sort((one, other) => one.length - other.length || (one < other ? -1 : 1));
  async function read(id: string): Promise<[string, Transcript | undefined]> {
    const trial = trials.get(transcriptId.rowOf(id));
    const stored = await transcripts.get(id, Transcript).catch((error: unknown) => markDamaged(trial, error));
    return [id, stored && trim(pricedAt(stored, transcriptId.isJudge(id) ? spec.snapshot.judge : entry))];
  }
  for (const [id, transcript] of await pMap(ids, read, { concurrency: 8 }).finally(() => transcripts.close())) {
    if (transcript)
      trials.get(transcriptId.rowOf(id))?.[transcriptId.isJudge(id) ? "judgeCalls" : "calls"].push(transcript);
  }
  const present = new Set(ids);
  for (const verdict of verdicts) {
    const trial = trials.get(verdict.row);
    if (!trial) continue;
    trial.verdict = verdict;
    if (lacksReplies(verdict, present))
      markDamaged(trial, new DamageError(transcripts.locate(), "it has lost replies"));
  }
  return trials;
}

/** The cases at these rows, in the order asked, each with all its trials. */
export async function readCaseViews(
  store: Store,
  spec: RunSpec,
  rows: number[],
  options: Options = {},
): Promise<CaseView[]> {
  const views = new Map<number, CaseView>();
  for (const chunk of new Set(rows.map(chunkOf))) {
    const here = rows.filter((row) => chunkOf(row) === chunk);
    const stored = readShards(store, spec, shardsAt(spec, chunk));
    const shards = await pMap(stored, (shard) => trialsOn(store, spec, shard, here, options), { concurrency: 4 });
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
  /** Names the file, if some of its calls could not be read. */
  damage?: string;
}

/** One case with every trial of it, for the explorer and for `show`. */
export interface CaseView {
  row: Row;
  /** What was asked, less the suite's system prompt, as one text. */
  question: string;
  trials: TrialView[];
}
