import { z } from "zod";
import { quoted } from "../../text/abridge.ts";
import { defineGrader } from "../definition.ts";
import { withoutMarkup } from "../markup.ts";
import { anyOf, emptyMistake, folding, MATCHING_KEYS, matchingChecks, usesExpected, wantedBy } from "../matching.ts";

export const contains = defineGrader({
  schema: z.strictObject({ type: z.literal("contains"), ...MATCHING_KEYS, ignoreCase: z.boolean().optional() }),
  errorType: "wrong-answer",
  ...matchingChecks((value) => emptyMistake("contains", value)),
  comparesWithExpected: usesExpected,

  grade(grader, answer, subject) {
    const wanted = wantedBy(grader, subject.case);
    const holds = (text: string): string | undefined =>
      wanted.find((one) => {
        const fold = folding(one, grader);
        return fold(text).includes(fold(one));
      });
    // Emphasis or LaTeX may break up a phrase that a reader sees whole.
    const found = holds(answer.text) ?? holds(withoutMarkup(answer.text));
    return {
      pass: found !== undefined,
      reason: found === undefined ? `Lacks ${anyOf(wanted)}.` : `Holds ${quoted(found)}.`,
    };
  },
});
