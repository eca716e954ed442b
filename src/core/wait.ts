import { z } from "zod";

/** Why calls to a model have paused. */
export const Wait = z.object({
  cause: z.enum(["rate-limit", "server", "batch", "budget", "lease"]),
  /** When it tries again, in epoch milliseconds. */
  until: z.number(),
  /** What the server asked for, where that is longer. */
  askedSeconds: z.number().optional(),
});
export type Wait = z.infer<typeof Wait>;
