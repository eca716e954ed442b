import { z } from "zod";
import { atMost } from "../at-most.ts";
import { COMMON_KEYS, defineGrader } from "../definition.ts";

export const latency = defineGrader({
  schema: z.strictObject({ type: z.literal("latency"), ...COMMON_KEYS, maxMs: z.number().positive() }),
  errorType: "too-slow",
  timed: true,
  grade: ({ maxMs }, _, { latencyMs }) => atMost("latency in ms", latencyMs, maxMs),
});
