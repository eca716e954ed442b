import { z } from "zod";
import { Stage } from "../analysis/decision/stage.ts";
import { RunId } from "../core/ids.ts";

/** One attempt at a run: the input of the state machine and of the local driver. */
export const Attempt = z.object({ run: RunId, attempt: z.int().positive() });
export type Attempt = z.infer<typeof Attempt>;

/** One entry and seed, over every `parts`-th chunk of the rows from `from` up to `to`. */
export const Lane = z.object({
  entry: z.int(),
  seed: z.int(),
  part: z.int(),
  parts: z.int(),
  from: z.int(),
  to: z.int(),
  variant: z.int().optional(),
  /** Its share of the entry's calls in flight. */
  slots: z.int(),
});
export type Lane = z.infer<typeof Lane>;

/**
 * Passed from step to step: each takes it and returns it whole. It carries keys, never results.
 *
 * | After     | `status`                                                         |
 * |-----------|------------------------------------------------------------------|
 * | lay out   | `done`                                                           |
 * | preflight | `done`: fan out; `continue`: preflight again; `stop`: aggregate  |
 * | aggregate | `continue`: lay out again; `done`: notify                        |
 */
export const RunState = Attempt.extend({
  status: z.enum(["done", "continue", "stop"]).default("done"),
  stage: Stage.optional(),
  lanes: z.array(Lane).default([]),
  /** The verdicts that the last aggregation found, to tell whether another pass got anywhere. */
  verdicts: z.int().optional(),
  /** Preflight's rounds so far. */
  preflights: z.int().default(0),
});
export type RunState = z.infer<typeof RunState>;

/** A worker takes it and returns it whole. On `continue` it is called again at once; on `wait`, after the pause. */
export const LaneState = Attempt.extend({
  lane: Lane,
  status: z.enum(["done", "continue", "wait", "stop"]).default("continue"),
  waitSeconds: z.int().default(0),
  rounds: z.int().default(0),
  /** Rounds in a row that finished no trial. */
  idleRounds: z.int().default(0),
  /** The first row lost to a passing fault. The lane goes back to it, once, when it reaches its end. */
  retryFrom: z.int().optional(),
  retrying: z.boolean().optional(),
});
export type LaneState = z.infer<typeof LaneState>;
