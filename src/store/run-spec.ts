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
  /** How many runs had this id before, and have been deleted. Their looks still count. */
  namesakes: z.int().optional(),
  /** The damaged records of earlier looks that were passed over, a sentence each. */
  unreadLooks: z.array(z.string()).optional(),
  /** What has changed each time that it was revised. Only verdicts of the last revision count. */
  revisions: z.array(z.array(z.enum(["grading", "prices"]))).optional(),
});
export type RunSpec = z.infer<typeof RunSpec>;

export const isCurrent = ({ revisions }: RunSpec, { revision }: Verdict): boolean => revision === revisions?.length;

/** The run that it takes its replies from, and the one that it is held against. */
export const runsNeededBy = ({ origin, against }: RunSpec): string[] => [
  ...("earlier" in origin ? [origin.earlier] : []),
  ...(against === undefined ? [] : [against]),
];
