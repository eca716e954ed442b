import { z } from "zod";
import { quoted } from "../../text/abridge.ts";
import { defineGrader } from "../definition.ts";
import { withoutMarkup } from "../markup.ts";
import { anyOf, emptyMistake, MATCHING_KEYS, matchingChecks, wantedBy } from "../matching.ts";
import { checkedPattern, patternMistake, textsFor } from "../pattern.ts";
import { withTimeLimit } from "../time-limit.ts";

export const regex = defineGrader({
  schema: z.strictObject({ type: z.literal("regex"), ...MATCHING_KEYS, ignoreCase: z.boolean().optional() }),
  errorType: "wrong-answer",
  ...matchingChecks((value) => emptyMistake("regex", value) ?? patternMistake(value)),

  grade(grader, answer, subject) {
    const patterns = wantedBy(grader, subject.case);
    const matching = (text: string): string | undefined =>
      withTimeLimit("The pattern", () =>
        patterns.find((pattern) => {
          const compiled = checkedPattern(pattern, grader.ignoreCase ? "i" : "");
          return textsFor(pattern, text).some((each) => compiled.test(each));
        }),
      );
    const found = matching(answer.text);
    if (found !== undefined) return { pass: true, reason: `Matches ${quoted(found)}.` };
    const bare = withoutMarkup(answer.text).trim();
    const missed = !grader.not && bare !== answer.text && matching(bare) !== undefined;
    return { pass: false, reason: `Does not match ${anyOf(patterns)}.`, missed };
  },
});
