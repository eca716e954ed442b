import { InputError } from "../../core/errors.ts";
import { fold } from "../../core/fields.ts";
import { byText, canonical, hashOf } from "../../core/hash.ts";
import { LIMITS } from "../../core/limits.ts";
import { FileError, Problems } from "../../files/problems.ts";
import { readRows } from "../../files/rows.ts";
import type { Grader } from "../../grading/grader.ts";
import { quoted } from "../../text/abridge.ts";
import { variable } from "../../text/template.ts";
import type { Case } from "../case.ts";
import type { Columns } from "../settings.ts";
import { caseOf } from "./normalise-case.ts";

export interface PlacedCase {
  case: Case;
  file: string;
  line: number;
}

/** The cases of one file. Throws one `InputError` with all its mistakes. */
export async function readCases(path: string, columns: Columns = {}): Promise<PlacedCase[]> {
  const problems = new Problems();
  const cases = await gatherCases([path], columns, [], problems);
  problems.throwIfAny();
  return cases;
}

/** The sound cases of these files. `sent` names the variables that the suite's prompts use. */
export async function gatherCases(
  files: string[],
  columns: Columns,
  sent: string[],
  problems: Problems,
  graders?: Grader[],
): Promise<PlacedCase[]> {
  const cases: PlacedCase[] = [];
  for (const file of files) {
    await problems.catching(async () => {
      const before = cases.length + problems.count;
      for await (const { line, fields, ...gaps } of readRows(file, { onProblem: (problem) => problems.add(problem) })) {
        if (cases.length === LIMITS.cases) {
          throw new FileError(file, line, `A suite holds at most ${LIMITS.cases} cases. Take a sample.`);
        }
        try {
          cases.push({ case: caseOf(fields, columns, { sent, graders, ...gaps }), file, line });
        } catch (error) {
          if (!(error instanceof InputError)) throw error;
          problems.add({ file, line, message: error.message });
        }
      }
      if (cases.length + problems.count === before) throw new FileError(file, undefined, "The file holds no cases.");
    });
  }
  deriveIds(cases, sent);
  checkIds(cases, problems);
  return cases;
}

/** It rests only on what is sent, so that a corrected answer or a new slice leaves the case the same case. */
function derivedId(testCase: Case, sent: string[]): string {
  const names = sent.length > 0 || testCase.input !== undefined ? sent : Object.keys(testCase.vars ?? {});
  const values = Object.fromEntries(names.map((name) => [fold(name), variable(name, testCase)]));
  return `case-${hashOf([testCase.input, { ...values, input: undefined }]).slice(0, 12)}`;
}

/** Rows that ask the same are numbered in an order of their own, and form a cluster, as they are not independent. */
function deriveIds(cases: PlacedCase[], sent: string[]): void {
  const groups = new Map<string, Case[]>();
  for (const { case: testCase } of cases) {
    if (testCase.id !== "") continue;
    const id = derivedId(testCase, sent);
    if (!groups.get(id)?.push(testCase)) groups.set(id, [testCase]);
  }
  for (const [id, twins] of groups) {
    const keyed = twins.map((twin) => ({ twin, key: twins.length > 1 ? canonical(twin) : "" }));
    for (const [index, { twin }] of keyed.sort((a, b) => byText(a.key, b.key)).entries()) {
      twin.id = index === 0 ? id : `${id}-${index + 1}`;
      if (twins.length > 1) twin.cluster ??= id;
    }
  }
}

function checkIds(cases: PlacedCase[], problems: Problems): void {
  const firsts = new Map<string, PlacedCase>();
  for (const placed of cases) {
    const { file, line } = placed;
    const first = firsts.get(placed.case.id);
    if (!first) firsts.set(placed.case.id, placed);
    else {
      const where = first.file === file ? `line ${first.line}` : `${first.file}:${first.line}`;
      problems.add({
        file,
        line,
        message: `Duplicate id ${quoted(first.case.id)}, first used at ${where}. Change one.`,
      });
    }
  }
}
