import { z } from "zod";
import { RunId } from "./ids.ts";
import { Interval } from "./interval.ts";

export const Origin = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("manual") }),
  /** It labels a sample and decides nothing, so it has no result, report, history or mail. */
  z.object({ kind: z.literal("labels") }),
  /** `late` names every entry that joined after the first run. */
  z.object({ kind: z.literal("regrade"), earlier: RunId, late: z.array(z.string()).default([]) }),
  z.object({ kind: z.literal("add"), earlier: RunId, late: z.array(z.string()) }),
  /** `trigger` is a sentence that says what the watcher saw. */
  z.object({ kind: z.literal("watch"), trigger: z.string() }),
]);
export type Origin = z.infer<typeof Origin>;

/** Why a run ended before its decision. Every such run can be resumed. */
export const Halt = z.object({
  reason: z.enum(["budget", "out-of-money", "cancelled", "set-up", "judge", "no-progress", "failed"]),
  message: z.string(),
  /** The id of the entry whose call stopped the run, if one did. */
  entry: z.string().optional(),
  /** Nobody asked for the stop, so batches go on for a resume to collect. */
  keepsBatches: z.boolean().optional(),
});
export type Halt = z.infer<typeof Halt>;

export const Outcome = z.enum(["switch", "stay", "undecided", "invalid"]);
export type Outcome = z.infer<typeof Outcome>;

/** Where a run stands. */
export const Run = z.object({
  version: z.literal(1),
  id: RunId,
  suite: z.string(),
  fingerprint: z.string(),
  createdAt: z.string(),
  origin: Origin,
  status: z.enum(["running", "finished", "stopped", "failed"]),
  /** Counts starts and resumes. Steps of any earlier attempt are refused. */
  attempt: z.int(),
  /** The process or execution that works this attempt. */
  holder: z.string(),
  halt: Halt.nullable(),
  /** What lists and the history page show of the last report. */
  result: z
    .object({
      outcome: Outcome,
      entry: z.string().nullable(),
      simulated: z.boolean(),
      entries: z.array(z.object({ id: z.string(), model: z.string(), system: z.boolean(), passRate: Interval })),
    })
    .nullable(),
  /** For this attempt. */
  mail: z.enum(["sent", "failed"]).nullable(),
});
export type Run = z.infer<typeof Run>;

export const Hashes = z.object({ generation: z.string(), grading: z.string(), decision: z.string() });
export type Hashes = z.infer<typeof Hashes>;
