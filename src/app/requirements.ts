import { gateWording } from "../analysis/recommendation/gate.ts";
import { incumbentOf, isChallenger } from "../core/entry.ts";
import { InputError } from "../core/errors.ts";
import type { Report } from "../core/report.ts";
import type { Run } from "../core/run.ts";
import { buildReport } from "../pipeline/publish.ts";
import { readResults } from "../pipeline/results.ts";
import { readRun, readSpec } from "../store/runs.ts";
import type { Store } from "../store/store.ts";
import { someOf } from "../text/abridge.ts";
export const REQUIREMENTS = ["switch", "regression", "no-worse"] as const;
export type Requirement = (typeof REQUIREMENTS)[number];

export interface RequirementResult {
  requirement: Requirement;
  /** `unknown` is not met, but has not failed either. */
  status: "met" | "failed" | "unknown";
  /** Why it is not met, or what a pass did not check. */
  message?: string;
  /** The first few cases behind a failure. */
  cases?: string[];
}
type Result = Omit<RequirementResult, "requirement">;

/** Nothing is paid for on the strength of a run that cannot be compared with. */
export async function checkAgainst(store: Store, against: string, id: string): Promise<void> {
  if (against === id) throw new InputError(`Run ${id} cannot be held against itself. Name an earlier run.`);
  const { status, result } = await readRun(store, against);
  if (status !== "finished" || !result)
    throw new InputError(`Run ${against} has not finished with a report, so nothing can be held against it.`);
  await readResults(store, await readSpec(store, against));
}

function regression(report: Report): Result {
  const incumbent = incumbentOf(report);
  const gate = incumbent.regression?.gate;
  if (!gate) return { status: "failed", message: "no regression case is bound to the incumbent." };
  if (gate.passed) return { status: "met" };
  const { count, ids } = gate.failing;
  const failing = count > 0 ? ` Failing: ${someOf(ids, 3, count)}.` : "";
  return {
    status: count > 0 ? "failed" : "unknown",
    message: `${gateWording(incumbent, "the incumbent")}${failing}`,
    cases: ids,
  };
}

function noWorse({ setbacks = [], changes, entries, comparisons, plan, findings }: Report): Result {
  // The suite's last run may be another branch's, so it counts only where the gate could not otherwise fail.
  const isAlone = !entries.some(isChallenger) && plan.minPassRate === undefined;
  const earlier = changes?.named || isAlone ? changes : null;
  const found = setbacks.filter(({ since }) => since === null || earlier);
  if (found.length > 0) {
    const cases = [...new Set(found.flatMap(({ newlyFailing }) => newlyFailing.ids))];
    const failing =
      cases.length > 0
        ? ` Newly failing: ${someOf(cases, 3, Math.max(cases.length, ...found.map(({ newlyFailing }) => newlyFailing.count)))}.`
        : "";
    return { status: "failed", message: found.map(({ message }) => message).join(" ") + failing, cases };
  }
  if (earlier?.incomparable)
    return { status: "unknown", message: `the two runs cannot be compared: ${earlier.incomparable}.` };
  const abandoned = comparisons.find(
    ({ kind, challenger, difference }) =>
      kind === "main" &&
      Number(difference.estimate) < -plan.margin &&
      entries.some(({ id, stoppedEarly }) => id === challenger && stoppedEarly === "futility"),
  );
  if (abandoned) {
    const message = `${abandoned.challenger} trails, and was stopped before that could be shown. Start a new run with this flag, which keeps it running.`;
    return { status: "unknown", message };
  }
  if (!isAlone || earlier?.named) return { status: "met" };
  const damage = findings.find(({ code }) => code === "damaged-store");
  if (damage && !earlier)
    return { status: "unknown", message: `there is no sound run to hold it against. ${damage.message}` };
  const held = earlier
    ? `it was held against the suite's last run, ${earlier.earlier}`
    : "there was nothing to hold it against";
  return { status: "met", message: `${held}. Name the run to keep up with in --against.` };
}

const CHECKS: Record<Requirement, (report: Report) => Result> = {
  switch: ({ decision: { outcome } }) =>
    outcome === "switch" ? { status: "met" } : { status: "failed", message: `the outcome is ${outcome}.` },
  regression,
  "no-worse": noWorse,
};

/** A stored report keeps its decision, so one that lacks what `no-worse` needs gets only that made anew. */
export async function withSetbacks(
  store: Store,
  run: Run,
  report: Report,
  against: string | undefined,
): Promise<Report> {
  if (report.setbacks && (against === undefined || (report.changes?.named && report.changes.earlier === against)))
    return report;
  const spec = await readSpec(store, run.id);
  const { setbacks, changes } = await buildReport(
    store,
    { ...spec, against: against ?? spec.against },
    await readResults(store, spec),
    run.halt,
  );
  return { ...report, setbacks, changes };
}

export const checkRequirements = (report: Report, requirements: Requirement[]): RequirementResult[] =>
  requirements.map((requirement) => ({
    requirement,
    ...(report.decision.outcome === "invalid"
      ? { status: "unknown", message: "the run gives no decision." }
      : CHECKS[requirement](report)),
  }));
