import { RecordedOutput } from "../../core/reply.ts";
import type { Verdict } from "../../core/trial.ts";
import { blobLender } from "../../store/shared-blobs.ts";
import type { Shard } from "../../store/store.ts";
import { readVerdicts } from "../../store/verdicts.ts";
import { CHUNK_ROWS, type KeptRow, Row } from "../../suite/snapshot.ts";
import type { LaneState } from "../state.ts";
import { openReplies, type ViaBatch } from "./reply-sources.ts";
import type { Round } from "./round.ts";
import { runTrial } from "./trial.ts";

const borrowRows = blobLender(Row, ({ id }) => ({ id }), 2_000_000);
/** These get less room, since each of up to 400 lanes has its own. */
const borrowOutputs = blobLender(RecordedOutput, ({ row }) => ({ row }), 200_000);

const isPassingFault = ({ invalid }: Verdict): boolean =>
  invalid?.failure === "transient" || invalid?.failure === "unreachable";

/** A resume tries again where another try can help. Within an attempt, only the lane's second pass does. */
function isDue(state: LaneState, verdict: Verdict): boolean {
  if (!verdict.invalid) return false;
  const { cause, attempt = 0 } = verdict.invalid;
  const mendable = cause === "provider-error" || cause === "judge-error";
  return (mendable && attempt < state.attempt) || (state.retrying === true && isPassingFault(verdict));
}

export interface ShardTrials {
  due: [index: number, row: KeptRow][];
  /** Runs one trial and stores its verdict. Throws `Paused` if it must wait for a later round. */
  run(index: number, row: KeptRow): Promise<void>;
  close(): void;
}

/** The lane's trials on one shard that still need a verdict. Undefined if there are none. */
export async function openShardTrials(
  round: Round,
  shard: Shard,
  viaBatch?: ViaBatch,
): Promise<ShardTrials | undefined> {
  const {
    services: { store },
    spec,
    state,
    entry,
    lease,
    tally,
  } = round;
  const { snapshot } = spec;
  const { from, to, seed, variant } = state.lane;
  const noteFault = (verdict: Verdict): void => {
    if (isPassingFault(verdict)) tally.faultFrom = Math.min(tally.faultFrom, verdict.row);
  };
  const isInLane = (index: number): boolean => index >= from && index < to;
  const stored = (await readVerdicts(store, spec, shard)).filter(({ row }) => isInLane(row));
  stored.forEach(noteFault);
  const graded = new Set(stored.map(({ row }) => row));
  const finished = new Set(stored.filter((verdict) => !isDue(state, verdict)).map(({ row }) => row));
  const first = shard.chunk * CHUNK_ROWS;
  if (finished.size >= Math.min(to, first + CHUNK_ROWS) - Math.max(from, first)) return undefined;

  const replies = await openReplies(round, shard, viaBatch);
  const rows = await borrowRows(store, snapshot.chunks[shard.chunk]);
  const outputs = await borrowOutputs(store, entry.recorded?.[seed - 1]?.[shard.chunk]).catch((error: unknown) => {
    rows.release();
    throw error;
  });
  const due = rows.lines
    .map((row, at): [number, KeptRow] => [first + at, row])
    .filter(([index]) => isInLane(index) && !finished.has(index));
  const recorded = new Map(outputs.lines.map((output) => [output.outline.row, output]));
  const verdicts = store.verdicts(shard);
  return {
    due,
    async run(index, row) {
      const verdict = await runTrial(
        { snapshot, entry, seed, index, row: row.whole(), variant, recorded: recorded.get(index)?.whole() },
        replies.get,
      );
      if (verdict.invalid) verdict.invalid.attempt = state.attempt;
      verdict.revision = spec.revisions?.length;
      await verdicts.put(verdict);
      tally.verdicts++;
      if (!graded.has(index)) lease.countVerdict();
      noteFault(verdict);
    },
    close() {
      replies.close();
      verdicts.close();
      rows.release();
      outputs.release();
    },
  };
}
