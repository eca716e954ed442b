import type { Case } from "../../suite/case.ts";
import { quoted } from "../../text/abridge.ts";
import { answersOf } from "./answers.ts";
import { listOf } from "./expect-shape.ts";
import { NUMBER } from "./number-answers.ts";

/** Why the expected answers, as they are read, may not be what a right reply says. `column` is where they came from. */
export function answerDoubt(cases: Case[], column: string | undefined): string | undefined {
  const answers = answersOf(cases);
  const plural = /s$/i.test(column ?? "");
  const asLists = "Make each a JSON list of the accepted texts, in a column named `expected[]`.";
  const isObject = (answer: string): boolean => /^\[?\s*\{\s*["']/.test(answer);
  if (
    answers.some(
      (answer) => isObject(answer) && (column || /["'](text|aliases|spans)["']\s*:\s*(array\()?\[/.test(answer)),
    )
  ) {
    return `The expected answers are objects, which a reply would have to repeat whole. ${asLists}`;
  }
  if (answers.some((answer) => /^\[\s*["']/.test(answer) || (plural && /[;|\n]|, |^\[/.test(answer)))) {
    return `Some expected answers look like several, and are read as one. ${asLists}`;
  }
  if (column && !plural && cases.some(({ expected }) => new Set(listOf(expected)).size > 1)) {
    return `Any one item of a list in \`${column}\` passes. If a reply must give them all, write them as one text.`;
  }
  const others = answers.filter((answer) => !NUMBER.test(answer));
  if (others[0] !== undefined && others.length < answers.length / 2) {
    const cause = `Most expected answers are plain numbers, but ${quoted(others[0])} is not`;
    return `${cause}, so none is compared as a number. Correct such answers, or choose the grader yourself.`;
  }
  return cases.length > 2 && new Set(answers).size === 1 && /^(-1|\?|n\/?a|none|null|)$/i.test(answers[0] ?? "")
    ? "Every expected answer is the same placeholder. Use a part of the data set that has its answers."
    : undefined;
}
