import { z } from "zod";
import { Halt } from "../core/run.ts";
import { Wait } from "../core/wait.ts";

/** In whole micro-dollars, like all money here. What is absent is 0, which keeps the ledger of many lanes small. */
const Totals = z.object({
  /** Billed, going by the usage in replies. */
  spent: z.int(),
  /** Counted against the budget although no bill was seen: for replies that were lost, or that stated no usage. */
  presumed: z.int().optional(),
  /** The part of `presumed` that was probably never billed. If the budget stops the run, a resume writes it off. */
  doubtful: z.int().optional(),
});
export type Totals = z.infer<typeof Totals>;

/** One lane's part of the ledger. */
export const LaneAccount = Totals.extend({
  entry: z.int(),
  /** Reserved by the worker that holds the lease. */
  held: z.int(),
  /** Trials given their first verdict. */
  done: z.int(),
  lease: z
    .object({
      owner: z.string(),
      until: z.number(),
      slots: z.int(),
      /** From and up to which row the worker may store replies that these totals do not count yet. */
      rows: z.tuple([z.int(), z.int()]).optional(),
    })
    .nullable(),
  /** The owner of a lease that ran out. If it only slept, it may still put its totals right. */
  lapsed: z.string().optional(),
});
export type LaneAccount = z.infer<typeof LaneAccount>;

/** What a model's replies have been billed so far. */
const Bills = z.object({
  dearest: z.int(),
  /** The most times its worst case that a call was billed, if any was billed more than that. */
  overshoot: z.number().optional(),
});
export type Bills = z.infer<typeof Bills>;

/** Who is called: an entry, by its index, or the judge. */
export type Caller = number | "judge";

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
  presumedOnBatches: z.int().default(0),
  /** These two are by `Caller`. */
  bills: z.record(z.string(), Bills).default({}),
  waits: z.record(z.string(), Wait).default({}),
});
export type Ledger = z.infer<typeof Ledger>;
