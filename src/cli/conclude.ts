import { z } from "zod";
import type { Requirement } from "../app/requirements.ts";
import { REQUIREMENTS, unmet } from "../app/requirements.ts";
import { publishedReport } from "../app/runs.ts";
import type { Run } from "../core/run.ts";
import { renderText } from "../report/text.ts";
import { EXIT, type Session } from "./command.ts";

export const REQUIRE_OPTION = {
  "--require <what>":
    "exit 1 unless it holds: switch, regression (the incumbent passes its own cases), or both with a comma",
};

export const Requirements = z
  .string()
  .transform((text) => text.split(","))
  .pipe(z.array(z.enum(REQUIREMENTS, "Give switch, regression, or switch,regression")))
  .default([]);
/** Prints a run's report and returns the exit code. */
export async function conclude(session: Session, run: Run, requirements: Requirement[] = []): Promise<number> {
  const { report, page } = await publishedReport(await session.backend(), run);
  // The report is the same in any store, so the commands that it suggests lack the flags that pick this one.
  const flags =
    session.backendFlags && report.decision.summary.includes("`bakeoff ")
      ? `\nAdd${session.backendFlags} to the commands above.`
      : "";
  session.print(report, () => renderText(report, session.width) + flags + (page ? `\n\nFull report: ${page}` : ""));
  if (report.decision.outcome === "invalid") return EXIT.noDecision;
  const failures = requirements.flatMap((requirement) => {
    const failure = unmet(report, requirement);
    if (failure) session.note(`--require ${requirement} is not met: ${failure.why}`);
    return failure ?? [];
  });
  if (failures.length === 0) return EXIT.decided;
  return failures.every(({ unknown }) => unknown) ? EXIT.noDecision : EXIT.requirementUnmet;
}
