import { randomUUID } from "node:crypto";
import { z } from "zod";
import type { Transcript } from "../../core/trial.ts";
import type { ModelCall } from "../../providers/client.ts";
import { type Batches, type BatchResult, type FailureKind, ProviderError } from "../../providers/client.ts";
import { costOf, frozenPrice, worstCaseCost } from "../../providers/pricing/cost.ts";
import { usageStatedIn } from "../../providers/reply.ts";
import { sum } from "../../stats/sum.ts";
import { collections } from "../../store/keys.ts";
import type { Shard } from "../../store/store.ts";
import { addBills, billOf, reservationFor } from "../bills.ts";
import { editLedger, haltIfUnaffordable, isOver, unreserved } from "../ledger.ts";
import { haltFor, Paused, stopsRun, transcriptOf } from "./call.ts";
import { budgetPollSeconds, type Round } from "./round.ts";

/** Half of the smaller vendor's limit. A shard's 1,000 rows are far below either one's limit on requests. */
const MAX_BATCH_BYTES = 100 * 2 ** 20;
const MAX_SUBMISSIONS = 3;
/** A submission whose reply was lost has this long to appear in the vendor's list. */
const APPEARS_WITHIN_MS = 60_000;

const Submission = z.object({
  tag: z.string(),
  requests: z.int(),
  /** The worst-case cost of its dearest request, at which a result with no usage counts. */
  dearest: z.int(),
  at: z.number(),
  /** Null from just before the batch is sent until the vendor's reply is stored. */
  id: z.string().nullable(),
  /** The vendor did not know it when last asked. */
  missing: z.boolean().optional(),
});
type Submission = z.infer<typeof Submission>;

export const BatchRecord = z.object({
  version: z.literal(1),
  open: Submission.nullable(),
  /** How often each call has been submitted in this attempt. */
  attempt: z.int(),
  submitted: z.record(z.string(), z.int()),
  /** The most requests in one batch, once the vendor's queue has refused a larger one in this attempt. */
  most: z.int().optional(),
});
type BatchRecord = z.infer<typeof BatchRecord>;

interface Queued {
  id: string;
  call: ModelCall;
}

const PASSING: FailureKind[] = ["throttled", "transient", "unreachable"];

/** How many of the first costs fit in `room` together. */
function countAffordable(costs: number[], room: number): number {
  let total = 0;
  for (const [index, cost] of costs.entries()) {
    total += cost;
    if (total > room) return index;
  }
  return costs.length;
}

/** Soon at first, since small batches can end in seconds, and every ten minutes in the long run. */
const pollSeconds = ({ at }: Submission): number => Math.min(600, Math.ceil((Date.now() - at) / 4000) || 1);

/**
 * A shard's calls, made through a vendor's Batch API, one batch at a time. A pass over the shard's trials takes
 * the last batch's results and queues the calls that are still needed, which become the next batch.
 */
export class ShardBatch {
  readonly #key: string;
  #record: BatchRecord = { version: 1, open: null, attempt: 0, submitted: {} };
  #results = new Map<string, BatchResult>();
  #queue: Queued[] = [];

  constructor(
    private readonly round: Round,
    private readonly batches: Batches,
    private readonly shard: Shard,
  ) {
    // Stages can share a shard, and a resume goes through them all: one must not collect and forget another's batch.
    this.#key = `${shard.entry}-${shard.seed}-${shard.chunk}-${round.state.lane.to}`;
  }

  /** Fetches the open batch's results and records its cost. Returns the seconds to wait if it has not ended, else 0. */
  collect(): Promise<number> {
    return this.#withVendor(async () => {
      const { open } = await this.#load();
      if (!open) return 0;
      const results = await this.#resultsOf(open);
      if (!results) return pollSeconds(open);
      this.#results = new Map(results.map((result) => [result.id.slice(open.tag.length + 1), result]));
      await this.#recordCost(
        open,
        results.flatMap((result) => ("response" in result ? [this.#billed(result.response)] : [])),
      );
      const refused = results.filter((result) => "error" in result && result.error.kind === "throttled");
      if (open.requests > 1 && refused.length === open.requests) this.#halve(open);
      else if (this.#record.most) this.#record.most = 2 * open.requests;
      return 0;
    });
  }

  readonly answer = async (id: string, call: ModelCall): Promise<Transcript> => {
    const result = this.#results.get(id);
    const submitted = this.#record.submitted[id] ?? 0;
    try {
      if (result && "response" in result) return transcriptOf(call, result.response, Math.max(0, submitted - 1));
      throw result?.error ?? new ProviderError("transient", "The request expired in its batch.");
    } catch (error) {
      if (!(error instanceof ProviderError)) throw error;
      if (error.kind === "case" || error.kind === "rejected" || submitted >= MAX_SUBMISSIONS) throw error;
    }
    this.#queue.push({ id, call });
    throw new Paused();
  };

  /** Call it once every result has been stored: the batch is then forgotten. Returns the seconds to wait. */
  async submitQueued(): Promise<number> {
    await this.#save({ open: null });
    if (this.#queue.length === 0) return 0;
    // Only now, or a resume would collect the same results and stop again.
    for (const result of this.#results.values()) {
      if ("error" in result && stopsRun(result.error)) return this.#withVendor(() => Promise.reject(result.error));
    }
    const bytes = this.#queue.map(({ call }) => Buffer.byteLength(JSON.stringify(call.body)));
    const sized = this.#queue
      .slice(0, Math.max(1, countAffordable(bytes, MAX_BATCH_BYTES)))
      .slice(0, this.#record.most);
    const costs = sized.map(({ call }) => worstCaseCost(call, true));
    const queue = sized.slice(0, await this.#reserve(costs));
    return this.#withVendor(async () =>
      queue.length > 0 ? this.#submit(queue, Math.max(...costs)) : budgetPollSeconds(this.round),
    );
  }

  /** Nothing of a refused batch ran, so it counts as no submission. */
  #halve({ requests }: Submission): void {
    const submitted = { ...this.#record.submitted };
    for (const id of this.#results.keys()) submitted[id] = Math.max(0, (submitted[id] ?? 0) - 1);
    this.#record = { ...this.#record, submitted, most: Math.ceil(requests / 2) };
  }

  async #submit(queue: Queued[], dearest: number): Promise<number> {
    const open = { tag: randomUUID().slice(0, 13), requests: queue.length, dearest, at: Date.now(), id: null };
    const requests = queue.map(({ id, call }) => ({ id: `${open.tag}-${id}`, body: call.body }));
    const { submitted } = this.#record;
    const counts = queue.map(({ id }) => [id, (submitted[id] ?? 0) + 1]);
    await this.#save({ open, submitted: { ...submitted, ...Object.fromEntries(counts) } });
    try {
      await this.#save({
        open: { ...open, id: await this.batches.submit(this.round.entry, open.tag, requests) },
      });
      return pollSeconds(open);
    } catch (error) {
      // After a passing fault the vendor may have the batch, so it stays open, to be looked for.
      if (error instanceof ProviderError && error.kind !== "transient") {
        await this.#recordCost(open, []);
        await this.#save({ open: null, submitted });
      }
      throw error;
    }
  }

  /** The step's seconds to wait, or those after a failure of the Batch API itself. */
  async #withVendor(step: () => Promise<number>): Promise<number> {
    const { tally, lease, entry } = this.round;
    try {
      const seconds = await step();
      tally.awaitsBatch ||= seconds > 0;
      return seconds;
    } catch (error) {
      if (!(error instanceof ProviderError)) throw error;
      if (!PASSING.includes(error.kind)) await lease.haltRun(haltFor(entry, error));
      return Math.ceil((error.details.retryAfterMs ?? 5000) / 1000) || 1;
    }
  }

  /** The key may be another project's, so the first time the run stops. After that the batch is given up. */
  async #whenMissing(open: Submission, error: unknown): Promise<BatchResult[]> {
    if (!(error instanceof ProviderError) || error.details.status !== 404) throw error;
    if (!open.missing) {
      await this.#save({ open: { ...open, missing: true } });
      throw new ProviderError(
        "denied",
        `The vendor does not know batch ${open.id}. If the key is right, a resume submits it again.`,
      );
    }
    await this.#recordCost(open, [], open.requests);
    return [];
  }

  async #resultsOf(open: Submission): Promise<BatchResult[] | undefined> {
    if (open.id) return this.batches.results(open.id).catch((error: unknown) => this.#whenMissing(open, error));
    let waiting = Date.now() - open.at < APPEARS_WITHIN_MS;
    for (const id of await this.batches.find({ ...open, since: new Date(open.at) })) {
      const results = await this.batches.results(id);
      if (results?.[0]?.id.startsWith(open.tag)) return results;
      waiting ||= !results;
    }
    return waiting ? undefined : [];
  }

  /** Null where it is unknown. */
  #billed(response: unknown): number | null {
    const { entry } = this.round;
    const usage = usageStatedIn(entry, response);
    return usage && costOf(usage, frozenPrice(entry), true).billed;
  }

  /** Reserves for as many requests as the budget covers, and returns their number. */
  async #reserve(worstCases: number[]): Promise<number> {
    const { services, state } = this.round;
    let count = 0;
    await editLedger(services.store, state, (ledger) => {
      const costs = worstCases.map((worstCase) => reservationFor(worstCase, ledger.bills[this.shard.entry]));
      delete ledger.openBatches[this.#key];
      haltIfUnaffordable(ledger, state, costs[0] ?? 0);
      count = isOver(ledger, state) ? 0 : countAffordable(costs, unreserved(ledger));
      if (count > 0) ledger.openBatches[this.#key] = sum(costs.slice(0, count));
    });
    return count;
  }

  /** Turns the reservation into what was billed, once. A null is a reply with no usage. */
  async #recordCost({ dearest: worstCase }: Submission, replies: (number | null)[], lost = 0): Promise<void> {
    const { entry } = this.shard;
    const billed = replies.filter((micros) => micros !== null);
    await editLedger(this.round.services.store, this.round.state, (ledger) => {
      const reserved = ledger.openBatches[this.#key];
      if (reserved === undefined) return;
      for (const micros of billed) addBills(ledger.bills, entry, billOf(micros, worstCase));
      const lostCost = lost * Math.min(worstCase, ledger.bills[entry]?.dearest ?? worstCase);
      ledger.spentOnBatches += Math.ceil(sum(billed));
      ledger.presumedOnBatches += Math.min(reserved, (replies.length - billed.length) * worstCase + lostCost);
      delete ledger.openBatches[this.#key];
    });
  }

  async #load(): Promise<BatchRecord> {
    const { services, state } = this.round;
    const stored = await services.store.records.get(collections.batches(this.shard.run), this.#key, BatchRecord);
    const { submitted = {}, most } = stored?.attempt === state.attempt ? stored : {};
    return (this.#record = { version: 1, open: stored?.open ?? null, attempt: state.attempt, submitted, most });
  }

  async #save(change: Partial<BatchRecord>): Promise<void> {
    const { records } = this.round.services.store;
    const changed = { ...this.#record, ...change };
    this.#record = await records.update(collections.batches(this.shard.run), this.#key, BatchRecord, () => changed);
  }
}
