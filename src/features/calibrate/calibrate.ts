import { z } from "zod";
import { gravestFirst } from "../../analysis/findings/finding.ts";
import { judgeFindings } from "../../analysis/findings/protocol.ts";
import { InputError, type Problem } from "../../core/errors.ts";
import { fieldOf } from "../../core/fields.ts";
import type { Calibration, Report } from "../../core/report.ts";
import type { Verdict } from "../../core/trial.ts";
import { readRows } from "../../files/rows.ts";
import { asksJudge, rubricsOf } from "../../grading/grader.ts";
import { publishReport, publishSuitePages } from "../../pipeline/publish.ts";
import { readResults } from "../../pipeline/results.ts";
import { kappa } from "../../stats/kappa.ts";
import { seededRandom } from "../../stats/random.ts";
import { readCaseViews } from "../../store/case-views.ts";
import { keys } from "../../store/keys.ts";
import type { RunSpec } from "../../store/run-spec.ts";
import { readReport, readRun, readSpec } from "../../store/runs.ts";
import { seal } from "../../store/seal.ts";
import type { Store } from "../../store/store.ts";
import { readTrials } from "../../store/verdicts.ts";
import { gradersOf } from "../../suite/case.ts";
import type { Snapshot } from "../../suite/snapshot.ts";
import { render } from "../../text/template.ts";

const CALIBRATION_CODES = ["uncalibrated-judge", "weak-judge"];

const Label = z.object({
  id: z.string("It has no `id`, the case's."),
  entry: z.string("It has no `entry`."),
  seed: z.coerce.number("Its `seed` is not a number.").default(1),
  pass: z
    .string("Its `pass` is empty. Fill it in, or remove the row.")
    .trim()
    .pipe(
      z.stringbool({
        truthy: ["true", "yes", "y", "pass", "1"],
        falsy: ["false", "no", "n", "fail", "0"],
        error: "Its `pass` is not yes or no.",
      }),
    ),
});
type Label = z.infer<typeof Label> & { line: number };

/** Whether the judge passed a trial under all its rubrics. Undefined if it gave no verdict on it. */
function judgesVerdict({ grades }: Verdict): boolean | undefined {
  const rulings = grades.filter(({ grader, errorType }) => asksJudge({ type: grader }) && errorType !== "format");
  return rulings.length > 0 ? rulings.every(({ pass }) => pass) : undefined;
}

function judgeHashOf({ id, snapshot }: RunSpec): string {
  if (!snapshot.judgeHash) throw new InputError(`Run ${id} has no judge to calibrate.`);
  return snapshot.judgeHash;
}

/** One judged trial from each of `size` cases, for someone to label without seeing the judge's verdict. */
export async function drawForLabelling(
  store: Store,
  run: string,
  size: number,
): Promise<Record<string, string | number>[]> {
  const spec = await readSpec(store, run);
  const random = seededRandom(judgeHashOf(spec));
  const drawn = new Map<number, { entry: string; seed: number; lot: number }>();
  for await (const { row, entry, seed, verdict } of readTrials(store, spec)) {
    if (judgesVerdict(verdict) === undefined || row.variant !== undefined) continue;
    const lot = random();
    if (lot > (drawn.get(verdict.row)?.lot ?? -1)) drawn.set(verdict.row, { entry: entry.id, seed, lot });
  }
  const cases = [...drawn]
    .map(([row, trial]) => ({ row, ...trial, lot: random() }))
    .sort((one, other) => one.lot - other.lot)
    .slice(0, size);
  const views = await readCaseViews(
    store,
    spec,
    cases.map(({ row }) => row),
    { trim: (call) => ({ ...call, request: null, response: null }) },
  );
  return views.map(({ row, question, trials }, at) => {
    const { entry = "", seed = 1 } = cases[at] ?? {};
    const rubrics = rubricsOf(gradersOf(spec.snapshot, row)).map((rubric) => render(rubric, row));
    const answer = trials.find((trial) => trial.entry === entry && trial.seed === seed)?.calls.at(-1)?.reply.text ?? "";
    return {
      pass: "",
      rubric: rubrics.join("\n"),
      question,
      reference: [row.expected ?? []].flat().join("\n"),
      answer,
      id: row.id,
      entry,
      seed,
    };
  });
}

/** A spreadsheet-safe file puts an apostrophe before a name that begins like a formula. */
const unescaped = (name: string): string => name.trim().replace(/^'(?=[-=+@])/, "");

async function readLabels(file: string, problems: Problem[]): Promise<Map<string, Label>> {
  const labels = new Map<string, Label>();
  for await (const { line, fields } of readRows(file)) {
    const parsed = Label.safeParse(
      Object.fromEntries(Label.keyof().options.map((name) => [name, fieldOf(fields, name)])),
    );
    if (!parsed.success) {
      problems.push(...parsed.error.issues.map(({ message }) => ({ file, line, message })));
      continue;
    }
    const label = { ...parsed.data, id: unescaped(parsed.data.id), entry: unescaped(parsed.data.entry), line };
    const twin = labels.get(label.id);
    if (twin)
      problems.push({
        file,
        line,
        message: `Case "${label.id}" is also on line ${twin.line}. Label one trial of each case, so that labels are independent.`,
      });
    else labels.set(label.id, label);
  }
  return labels;
}

/** A stored report keeps its decision, so only what it says of the judge changes. */
function withCalibration(report: Report, snapshot: Snapshot, calibration: Calibration): Report {
  const { method } = report;
  const findings = [
    ...report.findings.filter(({ code }) => !CALIBRATION_CODES.includes(code)),
    ...judgeFindings(snapshot, calibration).filter(({ code }) => CALIBRATION_CODES.includes(code)),
  ];
  return {
    ...report,
    findings: gravestFirst(findings),
    method: { ...method, judge: method.judge && { ...method.judge, calibration } },
  };
}

/** Holds the judge's stored verdicts against reference labels, and keeps the result for every run with this judge. */
export async function calibrate(store: Store, run: string, file: string): Promise<Calibration> {
  const spec = await readSpec(store, run);
  const key = keys.calibration(judgeHashOf(spec));
  const problems: Problem[] = [];
  const labels = await readLabels(file, problems);
  const total = labels.size;
  const counts = { bothPass: 0, onlyReferencePasses: 0, onlyJudgePasses: 0, bothFail: 0 };
  for await (const { row, entry, seed, verdict } of readTrials(store, spec)) {
    const label = labels.get(row.id);
    const judged = judgesVerdict(verdict);
    if (label?.entry !== entry.id || label.seed !== seed || judged === undefined) continue;
    labels.delete(row.id);
    if (label.pass) counts[judged ? "bothPass" : "onlyReferencePasses"]++;
    else counts[judged ? "onlyJudgePasses" : "bothFail"]++;
  }
  for (const { id, entry, seed, line } of labels.values()) {
    problems.push({
      file,
      line,
      message: `Run ${spec.id} has no verdict of the judge's on case "${id}", entry "${entry}", seed ${seed}.`,
    });
  }
  if (total === 0 && problems.length === 0) problems.push({ file, message: "It holds no labels." });
  if (problems.length > 0) throw InputError.of(problems);
  const calibration = { run: spec.id, labels: total, ...kappa(counts) };
  await store.files.put(key, seal({ version: 1, ...calibration }, key));
  const { result, suite } = await readRun(store, run);
  if (result) {
    const report = withCalibration(await readReport(store, run), spec.snapshot, calibration);
    await publishReport(store, spec, await readResults(store, spec), report);
    await publishSuitePages(store, suite);
  }
  return calibration;
}
