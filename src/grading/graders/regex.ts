import { z } from "zod";
import { quoted } from "../../text/abridge.ts";
import { defineGrader } from "../definition.ts";
import { anyOf, emptyMistake, MATCHING_KEYS, matchingChecks, wantedBy } from "../matching.ts";
import { patternMistake } from "../mistakes.ts";
import { withTimeLimit } from "../time-limit.ts";

export const regex = defineGrader({
  schema: z.strictObject({ type: z.literal("regex"), ...MATCHING_KEYS, ignoreCase: z.boolean().optional() }),
  errorType: "wrong-answer",
  ...matchingChecks((value) => emptyMistake("regex", value) ?? patternMistake(value)),

  grade(grader, answer, subject) {
    const patterns = wantedBy(grader, subject.case);
    const found = withTimeLimit("The pattern", () =>
      patterns.find((pattern) => new RegExp(pattern, grader.ignoreCase ? "i" : "").test(answer.text)),
    );
    const reason = found === undefined ? `Does not match ${anyOf(patterns)}.` : `Matches ${quoted(found)}.`;
    return { pass: found !== undefined, reason };
  },
});
