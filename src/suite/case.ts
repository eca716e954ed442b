import { z } from "zod";
import { CaseData } from "../core/case.ts";
import type { Kept } from "../core/kept.ts";
import { Grader } from "../grading/grader.ts";

/** A case as every file format is normalised to. */
export const Case = CaseData.extend({ graders: z.array(Grader).optional() });
export type Case = z.infer<typeof Case>;

/** A case without its texts. */
export type CaseOutline = Omit<Case, "input" | "expected" | "toolResults" | "vars">;
export type KeptCase = Kept<Case, CaseOutline>;

export const outlineOf = ({ input, expected, toolResults, vars, ...outline }: Case): CaseOutline => outline;

/** The suite's graders, then the case's own. */
export const gradersOf = (suite: { graders: Grader[] }, own: Case): Grader[] => [
  ...suite.graders,
  ...(own.graders ?? []),
];
