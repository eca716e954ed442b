import { fold } from "../../core/fields.ts";
import { byText, canonical, hashOf } from "../../core/hash.ts";
import { LIMITS } from "../../core/limits.ts";
import { FileError, Problems } from "../../files/problems.ts";
import { readRows } from "../../files/rows.ts";
import { Spool } from "../../files/spool.ts";
import type { Grader } from "../../grading/grader.ts";
import { quoted } from "../../text/abridge.ts";
import { variable } from "../../text/template.ts";
import { type Case, type KeptCase, outlineOf } from "../case.ts";
import type { Columns } from "../settings.ts";
import { caseOf } from "./normalise-case.ts";

export interface PlacedCase extends KeptCase {
  file: string;
  line: number;
}

interface Gathering {
  columns: Columns;
  /** The variables that the suite's prompts use. */
  sent: string[];
  graders?: Grader[];
  spool: Spool;
  maxBytes?: number;
}

/** The cases of one file, all in memory. Throws one `InputError` with all its mistakes. */
export async function readCases(path: string, columns: Columns = {}): Promise<Case[]> {
  const problems = new Problems();
  const cases = await gatherCases([path], { columns, sent: [], spool: new Spool(Infinity) }, problems);
  problems.throwIfAny();
  return cases.map((placed) => placed.whole());
}

/** The sound cases of these files. Each file is read once, so that all later steps see the same cases. */
export async function gatherCases(
  files: string[],
  { columns, sent, graders, spool, maxBytes }: Gathering,
  problems: Problems,
): Promise<PlacedCase[]> {
  const cases: PlacedCase[] = [];
  for (const file of files) {
    await problems.catching(async () => {
      const before = cases.length + problems.count;
      const rows = readRows(file, { maxBytes, onProblem: (problem) => problems.add(problem) });
      for await (const { line, fields, ...gaps } of rows) {
        if (cases.length === LIMITS.cases) {
          throw new FileError(file, line, `A suite holds at most ${LIMITS.cases} cases. Take a sample.`);
        }
        const testCase = problems.inRow(file, line, () => caseOf(fields, columns, { sent, graders, ...gaps }));
        if (!testCase) continue;
        const { outline, whole } = spool.keep(testCase, outlineOf);
        cases.push({ outline, whole, file, line });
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
  const groups = new Map<string, PlacedCase[]>();
  for (const placed of cases) {
    if (placed.outline.id !== "") continue;
    const id = derivedId(placed.whole(), sent);
    if (!groups.get(id)?.push(placed)) groups.set(id, [placed]);
  }
  for (const [id, twins] of groups) {
    const keyed = twins.map(({ outline, whole }) => ({
      twin: outline,
      key: twins.length > 1 ? canonical(whole()) : "",
    }));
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
    const first = firsts.get(placed.outline.id);
    if (!first) firsts.set(placed.outline.id, placed);
    else {
      const where = first.file === file ? `line ${first.line}` : `${first.file}:${first.line}`;
      problems.add({
        file,
        line,
        message: `Duplicate id ${quoted(first.outline.id)}, first used at ${where}. Change one.`,
      });
    }
  }
}
