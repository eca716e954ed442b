import { z } from "zod";
import { atMost } from "../at-most.ts";
import { COMMON_KEYS, defineGrader } from "../definition.ts";

export const cost = defineGrader({
  schema: z.strictObject({ type: z.literal("cost"), ...COMMON_KEYS, maxUsd: z.number().nonnegative() }),
  errorType: "too-costly",
  grade: ({ maxUsd }, _, { costUsd }) => atMost("cost in USD", costUsd, maxUsd),
});
