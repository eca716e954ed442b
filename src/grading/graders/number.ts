import { z } from "zod";
import { quoted } from "../../text/abridge.ts";
import { defineGrader } from "../definition.ts";
import {
  anyOf,
  emptyMistake,
  LONG_INTEGER,
  MATCHING_KEYS,
  matchingChecks,
  usesExpected,
  wantedBy,
} from "../matching.ts";

/** A hyphen after a word or a number, as in "3-5", is not a sign. */
const NUMBER =
  /(?:(?<![\p{L}\p{N})])[-−–]\p{Sc}?)?(?:(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<![\p{L}\p{N}.)])\.\d+)(?:e[-+]?\d+)?/giu;

/** Thousands as LaTeX and typesetters mark them: 70{,}000, 70\,000, 70,\!000, or with a narrow space. */
const GROUPING = /(?<=\d)(?:\{,\}|\\[, ]|,\\!|[\u00a0\u2009\u202f])(?=\d{3}(?!\d))/g;

const numbersIn = (text: string): string[] =>
  (text.replace(GROUPING, ",").replaceAll("\\$", "$").match(NUMBER) ?? []).map((number) =>
    number.replace(/[,\p{Sc}]/gu, "").replace(/[−–]/, "-"),
  );

/** A unit or a currency may stand beside it. `1,5` and `3/4` are two numbers, of which the grader would read one. */
const isNumber = (text: string): boolean => /^\D*(\d{1,3}(,\d{3})+|\d+)(\.\d+)?(e[-+]?\d+)?\D*$/i.test(text);

const notANumber = (value: string): string | undefined =>
  isNumber(value)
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
    const [{ tolerance }, wanted] = [grader, wantedBy(grader, subject.case)];
    const isRight = (given: string | undefined): boolean =>
      wanted
        .flatMap((one) => numbersIn(one).slice(-1))
        .some((target) => {
          if (given === undefined) return false;
          if (tolerance === 0 && LONG_INTEGER.test(target)) return given === target;
          // 1.1 − 1 is a shade over 0.1 in binary.
          return (
            Math.abs(Number(given) - Number(target)) <=
            tolerance + (tolerance && 4 * Number.EPSILON * (tolerance + Math.abs(Number(target))))
          );
        });
    const last = numbersIn(answer.text).at(-1);
    if (last === undefined) return { pass: false, reason: "Holds no number.", unreadable: true };
    if (isRight(last)) return { pass: true, reason: `The last number is ${last}.` };
    const announced = answer.text
      .split(/answer(?: is|\W{0,3}[:=])/i)
      .slice(1)
      .at(-1);
    const missed = announced !== undefined && isRight(numbersIn(announced)[0]);
    return { pass: false, reason: `The last number is ${last}, not ${anyOf(wanted)}.`, missed };
  },
});
