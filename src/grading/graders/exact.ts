import { z } from "zod";
import { quoted } from "../../text/abridge.ts";
import { defineGrader } from "../definition.ts";
import { listMistake, refuseWholeList } from "../expected-list.ts";
import { jsonIn } from "../json.ts";
import { withoutLookalikes } from "../lookalikes.ts";
import { withoutMarkup } from "../markup.ts";
import { anyOf, folding, MATCHING_KEYS, matchingChecks, usesExpected, wantedBy } from "../matching.ts";
import { sameButForForm, statesAlone } from "../missed.ts";
import { sameJson } from "../same-json.ts";

const checks = matchingChecks(() => undefined);

/** The letter of a multiple choice, out of wrappers such as `(B)`, `**B.**` and `\boxed{B}`. */
const choiceIn = (text: string): string | undefined =>
  text.length > 100
    ? undefined
    : /^[\s(["'【「]*([A-Za-z])[\s)\]"'】」.:。]*$/.exec(withoutMarkup(withoutLookalikes(text)))?.[1];

const isChoice = (value: string): boolean => /^(?:[A-Z]|\(?[A-Za-z]\)|[a-h])$/.test(value.trim());

const bare = (value: string): string => (isChoice(value) && choiceIn(value)) || value;

const isStructure = (value: string): boolean => /^\s*[[{]/.test(value);

export const exact = defineGrader({
  schema: z.strictObject({ type: z.literal("exact"), ...MATCHING_KEYS, ignoreCase: z.boolean().optional() }),
  errorType: "wrong-answer",
  ...checks,
  comparesWithExpected: usesExpected,

  caseMistakes(grader, testCase) {
    const ambiguity = listMistake(grader, testCase);
    if (ambiguity) return [ambiguity];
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
    function sameText(given: string, value: string, trim = false): boolean {
      const fold = folding(value, grader);
      return trim ? fold(given).trim() === fold(value).trim() : fold(given) === fold(value);
    }
    const equals = (value: string): boolean =>
      sameText(answer.text, value, true) ||
      (isChoice(value) && sameText(choiceIn(answer.text) ?? "", bare(value))) ||
      ((answer.isJson || isStructure(value)) && sameJson(answer.text, value, sameText));
    if (wanted.some(equals)) {
      return { pass: true, reason: `Is ${quoted(answer.text.trim())}.` };
    }
    refuseWholeList(grader, testCase, answer);
    // A JSON field that names another answer is the model's choice, whatever the rest of the reply says.
    const rest = !grader.extract ? reply : "regex" in grader.extract ? (reply.trim().split("\n").at(-1) ?? "") : "";
    const holdsJson = (value: string): boolean =>
      isStructure(value) && sameJson(jsonIn(rest).at(-1)?.source ?? "", value, sameText);
    const missed =
      wanted.some((one) => sameButForForm(answer.text, one) || holdsJson(one)) ||
      statesAlone(rest, wanted.map(bare), answerSet.map(bare));
    return { pass: false, reason: `Is ${quoted(answer.text.trim())}, not ${anyOf(wanted)}.`, missed };
  },
});
