import { z } from "zod";
import { RunId } from "../core/ids.ts";
import { Origin } from "../core/run.ts";
import { Snapshot } from "../suite/snapshot.ts";

/** What a run is to do. Written once, before any call. */
export const RunSpec = z.object({
  version: z.literal(1),
  id: RunId,
  snapshot: Snapshot,
  origin: Origin,
  batch: z.boolean(),
});
export type RunSpec = z.infer<typeof RunSpec>;
