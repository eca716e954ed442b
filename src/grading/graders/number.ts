import { z } from "zod";
import { clip, quoted } from "../../text/abridge.ts";
import { defineGrader } from "../definition.ts";
import { lastBox } from "../markup.ts";
import { anyOf, emptyMistake, MATCHING_KEYS, matchingChecks, usesExpected, wantedBy } from "../matching.ts";
import { isWithin, type Rational, rationalOf } from "../numbers/rational.ts";
import { type Quantity, quantitiesIn } from "../numbers/read.ts";

const TAKEN_BACK = /\b(?:wait|actually|correction|mistake|wrong|incorrect|instead|should be)\b/i;

/** The number in the last box, unless the reply goes on to take it back; or else the last number. */
function answerIn(text: string): Quantity | undefined {
  const box = lastBox(text);
  const corrected = box && TAKEN_BACK.test(box.after) ? quantitiesIn(box.after, 1)[0] : undefined;
  if (!box?.inside.trim() || corrected) return corrected ?? quantitiesIn(text, 1)[0];
  // A scale word may follow the box, and a minus sign within it is never a bullet.
  return quantitiesIn(`= ${box.inside}${/^[^\d\n.,:;(]{0,30}/.exec(box.after)?.[0]}`, 1)[0];
}

/** Where a reply that goes on after its answer has put it: after "answer is", in bold, or before a closing aside. */
function offeredIn(text: string): Quantity[] {
  const announced = text.split(/answer(?: is|\W{0,3}[:=])/i).slice(1);
  const end = text.trimEnd().slice(-300);
  const bold = [...end.matchAll(/\*\*([^*\n]*\d[^*\n]*)\*\*/g)].at(-1)?.[1];
  const beforeAside = /^(.*)\([^()]*\)\W*$/s.exec(end)?.[1];
  return [
    ...quantitiesIn(announced.at(-1)?.slice(0, 100) ?? "").slice(0, 1),
    ...[bold, beforeAside].flatMap((part) => quantitiesIn(part ?? "", 1)),
  ];
}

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
    const tolerance = rationalOf(grader.tolerance);
    const meets = (a: Rational | undefined, b: Rational | undefined): boolean =>
      a !== undefined && b !== undefined && isWithin(a, b, tolerance);
    const isRight = (value: Rational | undefined): boolean => targets.some((target) => meets(value, target.value));

    const given = answerIn(answer.text);
    if (!given) return { pass: false, reason: "Holds no number.", unreadable: true };
    const written = clip(given.written, 60);
    if (isRight(given.value)) return { pass: true, reason: `The last number is ${written}.` };
    const missed =
      given.otherwise.some(isRight) ||
      targets.some(({ otherwise }) => otherwise.some((value) => meets(given.value, value))) ||
      offeredIn(answer.text).some(({ value }) => isRight(value));
    return given.value
      ? { pass: false, reason: `The last number is ${written}, not ${anyOf(wanted)}.`, missed }
      : { pass: false, reason: `Ends in an expression, list or range, at ${written}.`, unreadable: true, missed };
  },
});
