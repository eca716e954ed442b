import { z } from "zod";
import { RunId } from "../core/ids.ts";
import { Origin } from "../core/run.ts";
import type { Verdict } from "../core/trial.ts";
import { Snapshot } from "../suite/snapshot.ts";

/** What a run is to do. It is written before any call, and changes only by a revision. */
export const RunSpec = z.object({
  version: z.literal(1),
  id: RunId,
  snapshot: Snapshot,
  origin: Origin,
  batch: z.boolean(),
  /** The run that its changes are told against, if one was named. */
  against: RunId.optional(),
  /** What has changed each time that it was revised. Only verdicts of the last revision count. */
  revisions: z.array(z.array(z.enum(["grading", "prices"]))).optional(),
});
export type RunSpec = z.infer<typeof RunSpec>;

export const isCurrent = ({ revisions }: RunSpec, { revision }: Verdict): boolean => revision === revisions?.length;
