import { accessSync, constants, mkdirSync, statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { z } from "zod";
import type { RequirementResult } from "../app/requirements.ts";
import { checkAgainst, checkRequirements, REQUIREMENTS, withSetbacks } from "../app/requirements.ts";
import { publishedReport } from "../app/runs.ts";
import { RunId } from "../core/ids.ts";
import type { Run } from "../core/run.ts";
import type { TestResult } from "../report/junit.ts";
import { renderJunit } from "../report/junit.ts";
import { renderText } from "../report/text.ts";
import { list } from "../text/format.ts";
import { EXIT, type Session } from "./command.ts";

/** Of every command that ends in a report. */
export const GATE_OPTIONS = {
  "--require <what>":
    "exit 1 unless it holds: switch, no-worse, regression (the incumbent passes its own cases), or several with commas",
  "--against <run>": "the earlier run to tell changes against, and that no-worse holds the incumbent to",
  "--junit <file>": "write the decision and each requirement as JUnit XML",
};

/** Found out before the run, not after it. */
function isWritable(path: string): boolean {
  try {
    mkdirSync(dirname(path), { recursive: true });
    const existing = statSync(path, { throwIfNoEntry: false });
    accessSync(existing ? path : dirname(path), constants.W_OK);
    return !existing?.isDirectory();
  } catch {
    return false;
  }
}

export const Gate = z.object({
  require: z
    .string()
    .transform((text) => text.split(","))
    .pipe(z.array(z.enum(REQUIREMENTS, `Give ${list([...REQUIREMENTS], "or")}, or several with commas`)))
    .default([]),
  against: RunId.optional(),
  junit: z.string().min(1).refine(isWritable, "No file can be written there").optional(),
});
type Gate = z.infer<typeof Gate>;

const testsOf = ({ requirement, cases = [], ...result }: RequirementResult): TestResult[] => [
  { name: `--require ${requirement}`, ...result },
  ...cases.map(
    (id): TestResult => ({ name: `${requirement}: case ${id}`, status: "failed", message: "This case fails." }),
  ),
];

/** Prints a run's report and returns the exit code. */
export async function conclude(
  session: Session,
  run: Run,
  { require, against, junit }: Gate = { require: [] },
): Promise<number> {
  const backend = await session.backend();
  if (against !== undefined) await checkAgainst(backend.store, against, run.id);
  const { report: stored, page } = await publishedReport(backend, run);
  const report =
    against || require.includes("no-worse") ? await withSetbacks(backend.store, run, stored, against) : stored;
  // The report is the same in any store, so the commands that it suggests lack the flags that pick this one.
  const flags =
    session.backendFlags && report.decision.summary.includes("`bakeoff ")
      ? `\nAdd${session.backendFlags} to the commands above.`
      : "";
  const results = checkRequirements(report, require);
  if (junit) await writeFile(junit, renderJunit(report, results.flatMap(testsOf)));
  session.print(report, () => renderText(report, session.width) + flags + (page ? `\n\nFull report: ${page}` : ""));
  if (report.decision.outcome === "invalid") return EXIT.noDecision;

  for (const { requirement, status, message } of results) {
    if (message) session.note(`--require ${requirement} is ${status === "met" ? "met, but" : "not met:"} ${message}`);
  }
  if (results.some(({ status }) => status === "failed")) return EXIT.requirementUnmet;
  return results.some(({ status }) => status === "unknown") ? EXIT.noDecision : EXIT.decided;
}
