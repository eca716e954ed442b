import { z } from "zod";
import { Halt } from "../core/run.ts";

/** One lane's part of the ledger. Money is in whole micro-dollars. */
export const LaneAccount = z.object({
  entry: z.int(),
  /** Billed, or possibly billed: a call whose reply was lost counts at its worst-case cost. */
  spent: z.int(),
  /** Reserved by the worker that holds the lease. */
  held: z.int(),
  /** Trials given their first verdict. */
  done: z.int(),
  lease: z.object({ owner: z.string(), until: z.number(), slots: z.int() }).nullable(),
});
export type LaneAccount = z.infer<typeof LaneAccount>;

/**
 * What a run's workers share: the budget, the leases, and the word to stop. It is one record, so one conditional
 * write keeps all three true. A worker writes its totals, never increments, so a repeated write changes nothing.
 */
export const Ledger = z.object({
  version: z.literal(1),
  attempt: z.int(),
  cap: z.int(),
  halt: Halt.nullable(),
  /** Verdicts that the last aggregation found beyond the lanes' counts, which a crash leaves short and a revision too high. */
  uncounted: z.int(),
  lanes: z.record(z.string(), LaneAccount),
  /** Reserved, by tag, for batches that a vendor still works on. These outlive any worker. */
  openBatches: z.record(z.string(), z.int()),
  spentOnBatches: z.int(),
});
export type Ledger = z.infer<typeof Ledger>;
