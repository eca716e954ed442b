import { z } from "zod";
import { CaseData } from "../core/case.ts";
import { Grader } from "../grading/grader.ts";

/** A case as every file format is normalised to. */
export const Case = CaseData.extend({ graders: z.array(Grader).optional() });
export type Case = z.infer<typeof Case>;

/** The suite's graders, then the case's own. */
export const gradersOf = (suite: { graders: Grader[] }, own: Case): Grader[] => [
  ...suite.graders,
  ...(own.graders ?? []),
];
