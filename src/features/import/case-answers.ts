import { fold } from "../../core/fields.ts";
import type { Case } from "../../suite/case.ts";
import { quoted } from "../../text/abridge.ts";
import type { ImportedSuite } from "./draft.ts";
import { listOf } from "./expect-shape.ts";
import type { Notes } from "./notes.ts";

/** Up to this length an answer is a name or a phrase, which a right reply repeats. */
const SHORT_ANSWER = 40;
/** Many answers that repeat are labels only if their column says so. A list of others would be a hint. */
const MOST_LABELS = { named: 100, repeated: 20 };
const LETTER = /^\(?[A-Z](,[A-Z])*\)?$/;
/** A leading zero marks a code, in which `007` is not `7`. A comma must group thousands: `1,2` may be a list. */
const NUMBER = /^-?(0|[1-9]\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?$/;
const LABEL_COLUMN = /(label|class|category|intent|queue|route|team|sentiment)$/;

const RUBRIC = "Pass if the answer agrees with the reference answer on all that the task asks. Its wording may differ.";

export interface Grading {
  grader: NonNullable<ImportedSuite["suite"]["graders"]>[number];
  /** Asks for the answer in the form that the grader reads. */
  request?: string;
  /** The request names all the answers, which tells the model its task. */
  listsLabels?: boolean;
}

export const answersOf = (cases: Case[]): string[] =>
  cases.flatMap(({ expected }) => listOf(expected)).map((answer) => answer.trim());

/** Never `contains`: `12/3/2031` holds `2/3/2031`, and "not Paris" holds `Paris`. */
export function chooseGrading(cases: Case[], column: string, notes: Notes): Grading {
  const answers = answersOf(cases);
  const distinct = [...new Set(answers)].sort();
  const most = LABEL_COLUMN.test(fold(column)) ? MOST_LABELS.named : Math.min(MOST_LABELS.repeated, cases.length / 2);
  const labels = distinct.length > 1 && distinct.length <= most;
  if (answers.every((answer) => NUMBER.test(answer))) {
    notes.add("chosen", "The expected answers are numbers, so `number` compares the last number of each reply.");
    return { grader: { type: "number" }, request: "End your reply with the answer as a number." };
  }
  // A label of one word is a label at any length.
  if (answers.some((answer) => answer.length > SHORT_ANSWER && (!labels || /\s/.test(answer)))) {
    notes.add("chosen", "The expected answers are long, so a judge compares each reply with them. Check its `rubric`.");
    return { grader: { type: "judge", rubric: RUBRIC } };
  }
  notes.add("chosen", "The expected answers are short, so a reply must be `exact`, in any letter case.");
  const grader = { type: "exact", ignoreCase: true } as const;
  const request = "Reply with the answer alone, with no full stop.";
  // Letters stand for choices, of which a list of the right ones would give some away.
  if (answers.every((answer) => LETTER.test(answer))) {
    return { grader, request: answers[0]?.startsWith("(") ? "Reply with only the letter, in the form (X)." : request };
  }
  if (!labels) return { grader, request };
  return { grader, request: `${request} It is one of these:\n${distinct.join("\n")}`, listsLabels: true };
}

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
