import { fold } from "../../core/fields.ts";
import type { Case } from "../../suite/case.ts";
import { quoted } from "../../text/abridge.ts";
import { variable } from "../../text/template.ts";
import { answersOf, type Grading, most, twinsIn } from "./answers.ts";
import type { Notes } from "./notes.ts";
import { asNumbers } from "./number-answers.ts";

/** Up to this length an answer is a name or a phrase, which a right reply repeats. */
const SHORT_ANSWER = 40;
/** Many answers that repeat are labels only if their column says so. A list of others would be a hint. */
const MOST_LABELS = { named: 100, repeated: 20 };
export const LETTER = /^\(?[A-Z](,[A-Z])*\)?$/;
/** With a unit, as a fraction, or with a decimal comma. */
const QUANTITY = /^-?\p{Sc}? ?\d[\d,.\s]*( ?[%°\p{Sc}]\p{L}?| [\p{L}/²³ ]+|\p{Ll}{1,3}|\/\d+|,\d\d?)$|^\p{Sc} ?\d/u;
const LABEL_COLUMN = /(label|class|category|intent|queue|route|team|sentiment)$/;
const ABOUT_CASE = /\b(upper|lower|title|camel|snake|pascal|kebab)[ _-]?case|\bcapitali[sz]e\b|\ball caps\b/i;

const RUBRIC = "Pass if the answer agrees with the reference answer on all that the task asks. Its wording may differ.";

function caseMatters(cases: Case[], notes: Notes): boolean {
  const twins = twinsIn(cases, (answer) => answer.toLowerCase());
  if (twins) {
    notes.add(
      "todo",
      `The answers ${twins} differ only in letter case, so it counts. If they are one, set \`ignoreCase\`.`,
    );
  }
  return (
    twins !== undefined ||
    most(answersOf(cases), (answer) => /\p{Ll}\p{Lu}/u.test(answer)) ||
    most(cases, (each) => ABOUT_CASE.test(variable("input", each) ?? ""))
  );
}

/** For answers that the model must write out, with no list to copy them from. */
function freeFormRequest(answers: string[], notes: Notes): string {
  const quantity = most(answers, (answer) => QUANTITY.test(answer)) && answers.find((answer) => QUANTITY.test(answer));
  if (quantity) {
    const cause = `An amount such as ${quoted(quantity)} can be written in several ways, and \`exact\` passes one`;
    notes.add("todo", `${cause}. Say in \`prompt\` which, or use \`number\`, which ignores the unit.`);
  }
  const [stopped, ...others] = answers.filter((answer) => answer.endsWith("."));
  if (stopped === undefined) return "Reply with the answer alone, with no full stop.";
  if (others.length + 1 === answers.length) return "Reply with the answer alone, and end it with a full stop.";
  const cause = `Only some answers end in a full stop, such as ${quoted(stopped)}, and a reply must match that`;
  notes.add("todo", `${cause}. Take it off, or accept both forms in a column named \`expected[]\`.`);
  return "Reply with the answer alone.";
}

/** Never `contains`: `12/3/2031` holds `2/3/2031`, and "not Paris" holds `Paris`. */
export function chooseGrading(cases: Case[], column: string, notes: Notes): Grading {
  const numbers = asNumbers(cases, notes);
  if (numbers) return numbers;
  const answers = answersOf(cases);
  const distinct = [...new Set(answers)].sort();
  const limit = LABEL_COLUMN.test(fold(column)) ? MOST_LABELS.named : Math.min(MOST_LABELS.repeated, cases.length / 2);
  const labels = distinct.length > 1 && distinct.length <= limit;
  // A label of one word is a label at any length.
  if (answers.some((answer) => answer.length > SHORT_ANSWER && (!labels || /\s/.test(answer)))) {
    notes.add("chosen", "The expected answers are long, so a judge compares each reply with them. Check its `rubric`.");
    return { grader: { type: "judge", rubric: RUBRIC } };
  }
  const ignoreCase = !caseMatters(cases, notes) || undefined;
  notes.add(
    "chosen",
    `The expected answers are short, so a reply must be \`exact\`, in ${ignoreCase ? "any" : "the same"} letter case.`,
  );
  const grader = { type: "exact", ignoreCase } as const;
  // Letters stand for choices, of which a list of the right ones would give some away.
  if (answers.every((answer) => LETTER.test(answer))) {
    const several = answers.some((answer) => answer.includes(","));
    const form = answers[0]?.startsWith("(") ? ", in the form (X)" : "";
    return {
      grader,
      request: several ? "Reply with only the letters, in the form X,Y." : `Reply with only the letter${form}.`,
    };
  }
  if (!labels) return { grader, request: freeFormRequest(answers, notes) };
  return {
    grader,
    request: `Reply with the answer alone, as it is written here. It is one of these:\n${distinct.join("\n")}`,
    listsLabels: true,
  };
}
