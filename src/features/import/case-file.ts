import { basename, extname, relative, sep } from "node:path";
import { type Fields, isFields } from "../../core/fields.ts";
import { FileError } from "../../files/problems.ts";
import { readRows } from "../../files/rows.ts";
import { asksJudge } from "../../grading/grader.ts";
import type { Case } from "../../suite/case.ts";
import { fromPromptfoo } from "../../suite/load/promptfoo-row.ts";
import { readCases } from "../../suite/load/read-cases.ts";
import { quoted } from "../../text/abridge.ts";
import { answerDoubt } from "./answer-doubts.ts";
import { type CaseColumns, sortColumns } from "./case-columns.ts";
import { promptFor } from "./case-question.ts";
import { chooseGrading } from "./choose-grading.ts";
import { type ImportedSuite, slugOf } from "./draft.ts";
import { answersAreTurns, REWARDS_AGREEMENT, turnsDoubt } from "./last-turns.ts";
import type { Notes } from "./notes.ts";
import { JUDGED_ENTRIES, STARTER_ENTRIES, STARTER_LIMITS, starterJudge } from "./starter.ts";

const FIELDS = ["input", "expected"] as const;

/** promptfoo's table of results has a column for each provider, and lacks the tests' assertions. */
function refuseResultsTable(file: string, [first]: Case[]): void {
  const cells = Object.entries(first?.vars ?? {});
  if (cells.some(([name, cell]) => /^\[[^\]]+\] \S/.test(name) || /^\[(PASS|FAIL|ERROR)\] /.test(String(cell)))) {
    throw new FileError(
      file,
      undefined,
      "This is promptfoo's table of results. Give `promptfoo eval -o results.json`.",
    );
  }
}

const rivalsDoubt = ({ rivals }: CaseColumns): string | undefined =>
  rivals.length > 0
    ? `Each of ${rivals.map(quoted).join(" and ")} could hold the true answers, and they differ.`
    : undefined;

function noteUnnamed(unnamed: string[], cases: Case[], { replies, rivals }: CaseColumns, notes: Notes): void {
  const names = [...new Set(cases.flatMap(({ vars }) => Object.keys(vars ?? {})))].map(quoted);
  const fields = unnamed.map((field) => `\`${field}\``).join(" and ");
  const choice = names.length ? ` The file has ${names.join(", ")}.` : "";
  notes.add("todo", `Name the column of ${fields} in the suite's commented lines, and uncomment them.${choice}`);
  for (const name of unnamed.includes("expected") && rivals.length === 0 ? replies : []) {
    const doubt = `\`${name}\` may hold a model's replies or verdicts on them, ${REWARDS_AGREEMENT}.`;
    notes.add("todo", `${doubt} Name it only if it holds the true answers.`);
  }
}

async function noteAssertions(file: string, notes: Notes): Promise<void> {
  for await (const { fields, line } of readRows(file)) {
    for (const difference of fromPromptfoo(fields).differences) {
      notes.add("todo", `Check the grader made from an assertion: ${difference}.`, `line ${line}`);
    }
  }
}

/** An object around the rows may hold an instruction for them all. */
function noteSharedText(wrapper: Fields, notes: Notes): void {
  if (!Object.values(wrapper).some((value) => Array.isArray(value) && value.some(isFields))) return;
  for (const [name, value] of Object.entries(wrapper)) {
    if (!value || typeof value !== "string" || !/prefix|suffix|instruction|prompt|system|context/i.test(name)) continue;
    notes.add("todo", `\`${name}\` stands outside the rows, and is not sent. Put its text into \`prompt\`.`);
  }
}

/** The suite refers to the file where it is, so that there stays one copy of the cases. */
export async function draftCaseFile(file: string, wrapper: Fields, dir: string, notes: Notes): Promise<ImportedSuite> {
  const unmapped = await readCases(file);
  refuseResultsTable(file, unmapped);
  noteSharedText(wrapper, notes);
  const roles = sortColumns(unmapped);
  const mapped = FIELDS.filter((field) => roles[field]);
  const columns = mapped.length ? Object.fromEntries(mapped.map((field) => [field, roles[field]])) : undefined;
  for (const field of mapped) notes.add("chosen", `The column \`${roles[field]}\` is read as \`${field}\`.`);
  const cases = columns ? await readCases(file, columns) : unmapped;

  if (cases.some(({ graders }) => graders)) await noteAssertions(file, notes);
  const graded = cases.every(({ graders }) => graders);
  const lacks = (field: (typeof FIELDS)[number]): boolean => cases.every((each) => each[field] === undefined);
  const fromTurns = !graded && !roles.expected && !lacks("expected") && (await answersAreTurns(file));
  const distrust = fromTurns ? await turnsDoubt(file, cases, roles) : !graded && rivalsDoubt(roles);
  if (distrust) {
    notes.add("todo", distrust);
  } else if (fromTurns) {
    notes.add("chosen", "Each conversation's last turn is `expected`. If a model wrote it, give true answers instead.");
  }
  const unnamed = FIELDS.filter((field) => (field === "input" ? lacks(field) : !graded && (distrust || lacks(field))));
  if (unnamed.length) noteUnnamed(unnamed, cases, roles, notes);

  const grading =
    graded || unnamed.includes("expected") ? undefined : chooseGrading(cases, roles.expected ?? "", notes);
  const doubt = grading && answerDoubt(cases, roles.expected);
  if (doubt) notes.add("todo", doubt);
  const prompt = promptFor(cases, roles, grading, notes);
  const judged = grading?.grader.type === "judge" || cases.some(({ graders }) => graders?.some(asksJudge));
  const entries = judged ? JUDGED_ENTRIES : STARTER_ENTRIES;
  notes.add("chosen", "`entries` are examples. Name the model that you use today, and those that might replace it.");
  const suite = {
    name: slugOf(basename(file, extname(file)), "imported"),
    entries,
    cases: relative(dir, file).replaceAll(sep, "/"),
    columns,
    prompt: Object.values(prompt).some(Boolean) ? prompt : undefined,
    graders: grading && [grading.grader],
    judge: judged ? starterJudge(entries, notes) : undefined,
    ...STARTER_LIMITS,
  };
  const toFillIn = {
    columns: Object.fromEntries(unnamed.map((field) => [field, "COLUMN"])),
    graders: unnamed.includes("expected") ? [{ type: "exact" as const }] : undefined,
  };
  return { suite, toFillIn: unnamed.length ? toFillIn : undefined, files: {} };
}
