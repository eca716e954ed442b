import { z } from "zod";

export const Severity = z.enum(["minor", "major", "critical"]);
export type Severity = z.infer<typeof Severity>;

/** One grader's result. A refusal with no words, or a truncation that counts as a failure, has the grader `stop`. */
export const Grade = z.object({
  grader: z.string(),
  pass: z.boolean(),
  errorType: z.string(),
  severity: Severity,
  reason: z.string(),
  /** It failed, yet the right answer is in the reply: the extractor missed it, or only its form differs. */
  missed: z.boolean().optional(),
});
export type Grade = z.infer<typeof Grade>;
