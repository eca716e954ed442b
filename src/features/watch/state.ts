import { z } from "zod";
import { Price } from "../../core/model.ts";

/** A model that has appeared in the line of the entry `like`. */
export const Newcomer = z.object({ like: z.string(), model: z.string(), price: Price, trigger: z.string() });
export type Newcomer = z.infer<typeof Newcomer>;

const Reasons = z.object({ triggers: z.array(z.string()), newcomers: z.array(Newcomer) });

export const Rerun = Reasons.extend({
  run: z.string(),
  /** Such as "2027-01". */
  month: z.string(),
  /** Against the monthly cap: its budget until it has ended, then what it spent. */
  usd: z.number(),
  status: z.enum(["due", "started", "ended"]),
});
export type Rerun = z.infer<typeof Rerun>;

/**
 * What the watcher knows of one suite. Seeing a change and owing its rerun or mail are one write, so a crash or a
 * second tick can neither lose the change nor act on it twice.
 */
export const WatchState = z.object({
  version: z.literal(1),
  /** Every version that each alias has served, and every model that each line has held. Nothing is forgotten. */
  seen: z.record(z.string(), z.array(z.string())),
  /** Changes that wait for the monthly cap to allow their rerun. */
  waiting: Reasons,
  lastRerunAt: z.string(),
  /** How many reruns there have been. It numbers the next. */
  count: z.int(),
  reruns: z.array(Rerun),
  /** By month, for the one-word calls that show what an alias serves. */
  probesUsd: z.record(z.string(), z.number()),
  /** The keys of every notice that has been owed. */
  noticed: z.array(z.string()),
  /** A tick claims a mail until `claimedUntil`, and removes it once it is sent. */
  outbox: z.array(
    z.object({
      key: z.string(),
      subject: z.string(),
      body: z.string(),
      claimedBy: z.string(),
      claimedUntil: z.number(),
    }),
  ),
});
export type WatchState = z.infer<typeof WatchState>;
