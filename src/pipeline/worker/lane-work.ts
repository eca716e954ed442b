import { setImmediate } from "node:timers/promises";
import type { Batches } from "../../providers/client.ts";
import type { Shard } from "../../store/store.ts";
import { CHUNK_ROWS, chunkOf } from "../../suite/snapshot.ts";
import { ShardBatch } from "./batch.ts";
import { Paused } from "./call.ts";
import { type Round, shardsOf } from "./round.ts";
import { openShardTrials, type ShardTrials } from "./shard-trials.ts";

/** Trials that need no call never wait, so they give timers and other lanes' replies a turn this often. */
const TRIALS_PER_TURN = 32;

/** Works through a lane's rows, with up to `slots` trials at once, until they or the round end. */
export class LaneWork {
  /** The first row that is left for a later round. */
  unfinishedFrom = Infinity;
  waitSeconds = 0;
  readonly #closing: Promise<void>[] = [];
  readonly #errors: unknown[] = [];
  #onFreeSlot: (() => void) | undefined;

  constructor(private readonly round: Round) {}

  /** Returns or throws only when every reply in flight has been stored. */
  async run(batches: Batches | undefined): Promise<void> {
    for (const shard of shardsOf(this.round.state)) {
      await (batches ? this.#inBatches(shard, batches) : this.#live(shard)).catch(this.#fail);
    }
    await Promise.all(this.#closing);
    if (this.#errors.length > 0) throw this.#errors[0];
  }

  /** Returns once its last trial has started, so that one slow call does not hold up the next shard. */
  async #live(shard: Shard): Promise<void> {
    if (this.round.lease.signal.aborted) return this.#leave(shard.chunk * CHUNK_ROWS);
    const trials = await openShardTrials(this.round, shard);
    if (trials) await this.#start(trials);
  }

  /** One shard at a time, since a batch's requests and results are held in memory. */
  async #inBatches(shard: Shard, batches: Batches): Promise<void> {
    const { lease } = this.round;
    const first = shard.chunk * CHUNK_ROWS;
    // Collecting frees money, so it goes on where the round ended for want of it.
    if (lease.signal.aborted && !lease.awaitsBatches) return this.#leave(first);
    const batch = new ShardBatch(this.round, batches, shard);
    const pollIn = await batch.collect();
    if (pollIn > 0) return this.#leave(first, pollIn);
    const trials = await openShardTrials(this.round, shard, batch.answer);
    if (!trials) return;
    await this.#start(trials);
    await Promise.all(this.#closing);
    const waitSeconds = lease.signal.aborted ? 0 : await batch.submitQueued();
    if (waitSeconds > 0) this.#leave(first, waitSeconds);
  }

  async #start({ due, run, close }: ShardTrials): Promise<void> {
    const { state, lease } = this.round;
    const started: Promise<void>[] = [];
    if (due[0]) await lease.extendTo(chunkOf(due[0][0]));
    for (const [index, row] of due) {
      if (started.length % TRIALS_PER_TURN === TRIALS_PER_TURN - 1) await setImmediate();
      while (lease.openRows.size >= state.lane.slots)
        await new Promise<void>((resolve) => (this.#onFreeSlot = resolve));
      if (lease.signal.aborted) {
        this.#leave(index);
        break;
      }
      started.push(this.#inSlot(index, () => run(index, row)));
    }
    this.#closing.push(Promise.all(started).then(close).catch(this.#fail));
  }

  async #inSlot(index: number, trial: () => Promise<void>): Promise<void> {
    this.round.lease.openRows.add(index);
    try {
      await trial();
    } catch (error) {
      if (error instanceof Paused) this.#leave(index, error.waitSeconds);
      else this.#fail(error);
    }
    this.round.lease.openRows.delete(index);
    this.#onFreeSlot?.();
  }

  #leave(row: number, waitSeconds = 0): void {
    this.unfinishedFrom = Math.min(this.unfinishedFrom, Math.max(row, this.round.state.lane.from));
    this.waitSeconds = Math.max(this.waitSeconds, waitSeconds);
  }

  readonly #fail = (error: unknown): void => {
    this.#errors.push(error);
    this.round.lease.endRound();
  };
}
