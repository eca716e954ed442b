import { z } from "zod";
import { Grade } from "./grade.ts";
import { Reply, Stop, Usage } from "./reply.ts";

/** In micro-dollars. `uncached` is what the same tokens would have cost with no cache and no batch discount. */
export const Cost = z.object({ billed: z.number(), uncached: z.number() });
export type Cost = z.infer<typeof Cost>;

/** One call, stored as soon as its reply arrives. A recorded output has no request and no response. */
export const Transcript = z.object({
  version: z.literal(1),
  request: z.record(z.string(), z.unknown()).nullable(),
  response: z.unknown(),
  reply: Reply,
  cost: Cost.nullable(),
  /** Of the attempt that succeeded. Unknown for a batch. */
  latencyMs: z.number().nullable(),
  /** The latency is unknown because this process, not the server, was held up. */
  stalled: z.boolean().optional(),
  retries: z.int(),
  at: z.string(),
  /** What its lane had been billed by then, from which the ledger is put right after a crash. */
  totals: z.object({ lease: z.string(), spent: z.int(), presumed: z.int().optional() }).optional(),
});
export type Transcript = z.infer<typeof Transcript>;

export const InvalidCause = z.enum([
  "truncated",
  "cut-off",
  "step-limit",
  "unknown-stop",
  "provider-error",
  "grader-error",
  "judge-error",
  "missing",
]);
export type InvalidCause = z.infer<typeof InvalidCause>;

/** All that the analysis needs of one trial. Sums are over its tool loop; the judge's calls are kept apart. */
export const Verdict = z.object({
  version: z.literal(1),
  /** The revision of the run's spec that it was graded and priced under. Absent for the first. */
  revision: z.int().optional(),
  row: z.int(),
  /** The prompt variant that the entry competes with. It pins the choice, should a resume change the tuning scores. */
  variant: z.int().optional(),
  status: z.enum(["passed", "failed", "invalid"]),
  invalid: z
    .object({
      cause: InvalidCause,
      message: z.string(),
      /** Its kind, where a call, the entry's or the judge's, outlasted its retries, or a grader's error has one. */
      failure: z.string().optional(),
      /** Of the run. A later attempt tries again where that can help. */
      attempt: z.int().optional(),
    })
    .optional(),
  grades: z.array(Grade),
  /** The start of what the first failing grader read, or else the first grader. Null if there was nothing. */
  answer: z.string().nullable(),
  /** Null, like the other unknowns here, if no reply came. */
  stop: Stop.nullable(),
  /** The reply had no text and called no tool. */
  empty: z.boolean().optional(),
  /** The reply is the expected answer, word for word. */
  verbatim: z.boolean().optional(),
  escalated: z.boolean().optional(),
  served: z.array(z.string()),
  usage: Usage.nullable(),
  cost: Cost.nullable(),
  latencyMs: z.number().nullable(),
  /** Replies received. With none, the trial cost nothing although `cost` is null. */
  calls: z.int(),
  retries: z.int(),
  toolCalls: z.int(),
  /** What the first request was billed, which shows whether all of it arrived. */
  input: z.object({ tokens: z.number() }).optional(),
  judge: z.object({ served: z.array(z.string()), cost: Cost.nullable() }).optional(),
});
export type Verdict = z.infer<typeof Verdict>;

export const MICROS_PER_USD = 1_000_000;
