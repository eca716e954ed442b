import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { tryJson } from "../../core/json.ts";
import { quoted } from "../../text/abridge.ts";
import { defineGrader } from "../definition.ts";
import { anyOf, folded, LONG_INTEGER, MATCHING_KEYS, matchingChecks, usesExpected, wantedBy } from "../matching.ts";
import { sameButForForm, statesAlone } from "../missed.ts";

const checks = matchingChecks(() => undefined);

function sameJson(answer: string, wanted: string): boolean {
  if (LONG_INTEGER.test(answer)) return answer.replace(/\s/g, "") === wanted.replace(/\s/g, "");
  return isDeepStrictEqual(tryJson(answer), tryJson(wanted));
}

export const exact = defineGrader({
  schema: z.strictObject({ type: z.literal("exact"), ...MATCHING_KEYS, ignoreCase: z.boolean().optional() }),
  errorType: "wrong-answer",
  ...checks,
  comparesWithExpected: usesExpected,

  caseMistakes(grader, testCase) {
    // Only here is it certain. Another grader may look for the word, and another variable may share an answer's name.
    const answers = [testCase.expected ?? []].flat();
    const meansTheVariable =
      !grader.not && grader.value === "expected" && answers.length > 0 && !answers.includes("expected");
    return meansTheVariable
      ? ['`value: expected` asks for that very word. For the case\'s answer, remove it or write "{{expected}}".']
      : checks.caseMistakes(grader, testCase);
  },

  grade(grader, answer, { case: testCase, output: reply, answerSet }) {
    const wanted = wantedBy(grader, testCase);
    const fold = (text: string): string => folded(text.trim(), grader);
    if (wanted.some((one) => fold(one) === fold(answer.text) || (answer.isJson && sameJson(answer.text, one)))) {
      return { pass: true, reason: `Is ${quoted(answer.text.trim())}.` };
    }
    // A JSON field that names another answer is the model's choice, whatever the rest of the reply says.
    const rest = !grader.extract ? reply : "regex" in grader.extract ? (reply.trim().split("\n").at(-1) ?? "") : "";
    const missed = wanted.some((one) => sameButForForm(answer.text, one)) || statesAlone(rest, wanted, answerSet);
    return { pass: false, reason: `Is ${quoted(answer.text.trim())}, not ${anyOf(wanted)}.`, missed };
  },
});
