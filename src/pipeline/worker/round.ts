import type { Wait } from "../../core/wait.ts";
import type { Caller } from "../../store/ledger.ts";
import type { RunSpec } from "../../store/run-spec.ts";
import type { Shard } from "../../store/store.ts";
import type { FrozenEntry } from "../../suite/snapshot.ts";
import { chunkOf } from "../../suite/snapshot.ts";
import type { Services } from "../services.ts";
import type { LaneState } from "../state.ts";
import type { Lease } from "./lease.ts";

/** What a round has got done. */
export class Tally {
  calls = 0;
  throttled = 0;
  verdicts = 0;
  /** The first row lost to a passing fault. */
  faultFrom = Infinity;
  /** A vendor works on a batch, so a round with no verdict is not idle. */
  awaitsBatch = false;
  /** Who last asked for a wait, and why. */
  heldUpBy: { caller: Caller; cause: Wait["cause"] } | undefined;
}

/** One worker's turn on one lane. */
export interface Round {
  services: Services;
  spec: RunSpec;
  state: LaneState;
  entry: FrozenEntry;
  lease: Lease;
  tally: Tally;
}

export function shardsOf({ run, lane: { entry, seed, from, to, part, parts } }: LaneState): Shard[] {
  const shards: Shard[] = [];
  for (let chunk = chunkOf(from); from < to && chunk <= chunkOf(to - 1); chunk++) {
    if (chunk % parts === part) shards.push({ run, entry, seed, chunk });
  }
  return shards;
}

/** While batches hold the budget, a lane asks again ever less often. */
export const budgetPollSeconds = ({ state }: Round): number => Math.min(600, state.rounds);
