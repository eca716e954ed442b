import { z } from "zod";

/** A stretch of rows that runs to its end before the next is chosen: the tuning cases, or one look. */
export const Stage = z.object({
  index: z.int(),
  from: z.int(),
  /** Exclusive. */
  to: z.int(),
  /** Indexes of the entries that are still called, each with its chosen prompt variant if the suite has variants. */
  entries: z.array(z.object({ entry: z.int(), variant: z.int().optional() })),
});
export type Stage = z.infer<typeof Stage>;
