import { basename, extname, relative, sep } from "node:path";
import { keyOf } from "../../core/fields.ts";
import { asksJudge } from "../../grading/grader.ts";
import type { Case } from "../../suite/case.ts";
import { readCases } from "../../suite/load/read-cases.ts";
import type { Columns } from "../../suite/settings.ts";
import { quoted } from "../../text/abridge.ts";
import { type ImportedSuite, slugOf } from "./draft.ts";
import { listOf } from "./expect-shape.ts";
import type { Notes } from "./notes.ts";
import { JUDGED_ENTRIES, STARTER_ENTRIES, STARTER_LIMITS, starterJudge } from "./starter.ts";

/** The likeliest name comes first. */
const USUAL_NAMES = {
  input: ["question", "prompt", "query", "problem", "instruction", "user_input", "message", "text"],
  expected: [
    "expected_output",
    "expected_answer",
    "correct_answer",
    "ground_truth",
    "answer",
    "answers",
    "reference",
    "gold",
    "label",
    "completion",
    "output",
    "response",
  ],
};

/** Failing those, the one column whose name says what it holds, such as `Customer Message` or `Correct Queue`. */
const TELLING_NAMES = {
  input: /^(?!system).+[ _-](question|prompt|query|input|message|text)$/i,
  expected: /^(correct|expected|gold|reference|true)[ _-]/i,
};

/** Up to this length an answer is a name or a phrase, which a right reply repeats. */
const SHORT_ANSWER = 40;
/** A shorter answer, such as `B` or `no`, is inside too many wrong replies. */
const DISTINCTIVE_ANSWER = 4;

const RUBRIC = "Pass if the answer agrees with the reference answer on all that the task asks. Its wording may differ.";

/** Names a column for each field that the cases lack. */
function guessColumns(cases: Case[], notes: Notes): Columns {
  const vars = Object.fromEntries(cases.flatMap((each) => Object.entries(each.vars ?? {})));
  const columns: Columns = {};
  for (const field of ["input", "expected"] as const) {
    if (cases.some((each) => each[field] !== undefined)) continue;
    const telling = Object.keys(vars).filter((name) => TELLING_NAMES[field].test(name) && name !== columns.input);
    const column =
      USUAL_NAMES[field].map((name) => keyOf(vars, name)).find(Boolean) ??
      (telling.length === 1 ? telling[0] : undefined);
    if (!column) continue;
    columns[field] = column;
    notes.add("chosen", `The column \`${column}\` is read as \`${field}\`.`);
  }
  return columns;
}

function chooseGrader(cases: Case[], notes: Notes): Pick<ImportedSuite["suite"], "graders" | "prompt"> {
  const answers = cases.flatMap(({ expected }) => listOf(expected)).map((answer) => answer.trim());
  if (!answers.length) return {};
  if (answers.some((answer) => answer.length > SHORT_ANSWER)) {
    notes.add("chosen", "The expected answers are long, so a judge compares each reply with them. Check its `rubric`.");
    return { graders: [{ type: "judge", rubric: RUBRIC }] };
  }

  // A leading zero marks a code, in which `007` is not `7`.
  const numbers = answers.every((answer) => /^-?(0|[1-9][\d,]*)(\.\d+)?$/.test(answer));
  const labels =
    new Set(answers).size <= answers.length / 2 ||
    answers.filter(({ length }) => length < DISTINCTIVE_ANSWER).length > answers.length / 4;
  const [grader, reason] = numbers
    ? [{ type: "number" } as const, "numbers, so `number` compares the last number of each reply"]
    : labels
      ? [{ type: "exact", ignoreCase: true } as const, "labels, so a reply must be `exact`, in any letter case"]
      : [{ type: "contains", ignoreCase: true } as const, "short, so a reply passes if it `contains` one"];
  notes.add("chosen", `The expected answers are ${reason}.`);
  const instructed = cases.some(({ input }) => Array.isArray(input) && input.some(({ role }) => role === "system"));
  if (instructed) return { graders: [grader] };
  const system = numbers
    ? "End your reply with the answer as a number."
    : "Reply with the answer alone, with no full stop.";
  notes.add("chosen", "A system prompt asks for the answer in that form. Put your own in its place.");
  return { graders: [grader], prompt: { system } };
}

/** The suite refers to the file where it is, so that there stays one copy of the cases. */
export async function draftCaseFile(file: string, dir: string, notes: Notes): Promise<ImportedSuite> {
  const read = async (columns?: Columns): Promise<Case[]> => (await readCases(file, columns)).map((each) => each.case);
  const unmapped = await read();
  const columns = guessColumns(unmapped, notes);
  const mapped = Object.keys(columns).length > 0;
  const cases = mapped ? await read(columns) : unmapped;

  const others = new Set(cases.flatMap(({ vars }) => Object.keys(vars ?? {})));
  for (const name of [...Object.values(columns), "ideal", "target", "metadata"]) others.delete(name);
  const graded = cases.every(({ graders }) => graders);
  const lacks = (field: "input" | "expected"): boolean => cases.every((each) => each[field] === undefined);
  const unnamed = (graded ? (["input"] as const) : (["input", "expected"] as const)).filter(lacks);
  if (unnamed.length) {
    const choice = others.size ? ` The file has ${[...others].map(quoted).join(", ")}.` : "";
    notes.add(
      "todo",
      `Name the column of ${unnamed.map((field) => `\`${field}\``).join(" and ")} in the suite's commented lines, and uncomment them.${choice}`,
    );
  } else {
    for (const name of others)
      notes.add("chosen", "Other columns reach a model only as a {{variable}} of `prompt`.", name);
  }

  const grading = graded ? {} : chooseGrader(cases, notes);
  const judged = [grading, ...cases].some(({ graders }) => graders?.some(asksJudge));
  const entries = judged ? JUDGED_ENTRIES : STARTER_ENTRIES;
  notes.add("chosen", "`entries` are examples. Name the model that you use today, and those that might replace it.");
  const suite = {
    name: slugOf(basename(file, extname(file)), "imported"),
    entries,
    cases: relative(dir, file).replaceAll(sep, "/"),
    columns: mapped ? columns : undefined,
    judge: judged ? starterJudge(entries, notes) : undefined,
    ...grading,
    ...STARTER_LIMITS,
  };
  const toFillIn = {
    columns: Object.fromEntries(unnamed.map((field) => [field, "COLUMN"])),
    graders: unnamed.includes("expected") ? [{ type: "exact" as const }] : undefined,
  };
  return { suite, toFillIn: unnamed.length ? toFillIn : undefined, files: {} };
}
