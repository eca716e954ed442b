import { z } from "zod";
import { clip, quoted } from "../../text/abridge.ts";
import { defineGrader } from "../definition.ts";
import { GraderError } from "../grader-error.ts";
import { anyOf, emptyMistake, MATCHING_KEYS, matchingChecks, usesExpected, wantedBy } from "../matching.ts";
import { answerIn, offeredIn } from "../numbers/answer.ts";
import { isWithin, type Rational, rationalOf } from "../numbers/rational.ts";
import { type Quantity, quantitiesIn } from "../numbers/read.ts";

/** A unit or a currency may stand beside it. */
function expectedIn(value: string): Quantity | undefined {
  const [only, second] = quantitiesIn(value, 2);
  return only?.value && !second ? only : undefined;
}

const notANumber = (value: string): string | undefined =>
  expectedIn(value)
    ? undefined
    : `\`number\` needs one number as the expected answer, such as 1,250.5, not ${quoted(value)}.`;

export const number = defineGrader({
  schema: z.strictObject({
    type: z.literal("number"),
    ...MATCHING_KEYS,
    tolerance: z.number().nonnegative().default(0),
  }),
  errorType: "wrong-answer",
  ...matchingChecks((value) => emptyMistake("number", value) ?? notANumber(value)),
  comparesWithExpected: usesExpected,

  grade(grader, answer, subject) {
    const wanted = wantedBy(grader, subject.case);
    const targets = wanted.flatMap((one) => expectedIn(one) ?? []);
    // A suite that an earlier release stored was not checked as one is now.
    if (targets.length === 0) throw new GraderError(`The expected answer ${anyOf(wanted)} is not one number`);
    const tolerance = rationalOf(grader.tolerance);
    const meets = (a: Rational | undefined, b: Rational | undefined): boolean =>
      a !== undefined && b !== undefined && isWithin(a, b, tolerance);
    const isRight = (value: Rational | undefined): boolean => targets.some((target) => meets(value, target.value));

    const given = answerIn(answer.text);
    if (!given) return { pass: false, reason: "Holds no number.", unreadable: true };
    const written = clip(given.written, 60);
    if (isRight(given.value) || isRight(given.restated)) return { pass: true, reason: `The number is ${written}.` };
    const missed =
      given.otherwise.some(isRight) ||
      targets.some(({ otherwise }) => otherwise.some((value) => meets(given.value, value))) ||
      offeredIn(answer.text).some(({ value }) => isRight(value));
    return given.value
      ? { pass: false, reason: `The number is ${written}, not ${anyOf(wanted)}.`, missed }
      : { pass: false, reason: `Ends in an expression, list or range, at ${written}.`, unreadable: true, missed };
  },
});
