import { z } from "zod";
import { Name } from "./ids.ts";

const fraction = z.number().min(0).max(1);
export const DEFAULT_GUARD_MARGIN = 0.1;

export const DecisionPlan = z.strictObject({
  statement: z.string().min(1).describe("What will be done with the result."),
  minPassRate: fraction.optional().describe("A winner's lower bound must reach it."),
  margin: z.number().min(0).lt(1).default(0).describe("How much worse a cheaper entry may be."),
  minGap: z.number().positive().max(1).default(0.05).describe("The smallest gap worth detecting, for planning."),
  maxCostRatio: z.number().positive().optional().describe("Cost per case against the incumbent's."),
  maxLatencyP95Ms: z.number().positive().optional(),
  guardSlices: z.array(z.string()).default([]).describe("A challenger that trails on one of these cannot win."),
  guardMargin: fraction.default(DEFAULT_GUARD_MARGIN).describe("How far a challenger may trail on a guard or a slice."),
  ignoreSlices: z.array(z.string()).optional().describe("Slices that can never hold a switch back."),
  retiring: z.boolean().optional().describe("The incumbent is going away, so staying is no answer."),
  comparisons: z
    .array(z.tuple([Name, Name]))
    .default([])
    .describe("Further pairs of entry ids."),
  metric: z.enum(["passRate", "severity"]).default("passRate"),
  severityWeights: z
    .strictObject({ minor: fraction.default(0.1), major: fraction.default(0.5), critical: fraction.default(1) })
    .prefault({}),
  test: z.enum(["paired", "overlap"]).default("paired"),
  alpha: z.number().positive().max(0.2).default(0.05),
  truncation: z.enum(["invalid", "fail"]).default("invalid"),
  maxInvalidRate: fraction.default(0.05),
  earlyStop: z.boolean().default(false),
});
export type DecisionPlan = z.infer<typeof DecisionPlan>;
