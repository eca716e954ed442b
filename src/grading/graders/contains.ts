import { z } from "zod";
import { quoted } from "../../text/abridge.ts";
import { defineGrader } from "../definition.ts";
import { anyOf, emptyMistake, folded, MATCHING_KEYS, matchingChecks, usesExpected, wantedBy } from "../matching.ts";

export const contains = defineGrader({
  schema: z.strictObject({ type: z.literal("contains"), ...MATCHING_KEYS, ignoreCase: z.boolean().optional() }),
  errorType: "wrong-answer",
  ...matchingChecks((value) => emptyMistake("contains", value)),
  comparesWithExpected: usesExpected,

  grade(grader, answer, subject) {
    const wanted = wantedBy(grader, subject.case);
    const found = wanted.find((one) => folded(answer.text, grader).includes(folded(one, grader)));
    return {
      pass: found !== undefined,
      reason: found === undefined ? `Lacks ${anyOf(wanted)}.` : `Holds ${quoted(found)}.`,
    };
  },
});
