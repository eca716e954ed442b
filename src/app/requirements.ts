import { gateWording } from "../analysis/recommendation/gate.ts";
import { incumbentOf } from "../core/entry.ts";
import type { Report } from "../core/report.ts";
import { someOf } from "../text/abridge.ts";

export const REQUIREMENTS = ["switch", "regression"] as const;
export type Requirement = (typeof REQUIREMENTS)[number];

/** Why a requirement is not met. `unknown` says that it has not failed either. */
export function unmet(report: Report, requirement: Requirement): { why: string; unknown?: boolean } | undefined {
  const { outcome } = report.decision;
  if (requirement === "switch") return outcome === "switch" ? undefined : { why: `the outcome is ${outcome}.` };
  const incumbent = incumbentOf(report);
  const gate = incumbent.regression?.gate;
  if (!gate) return { why: "no regression case is bound to the incumbent." };
  if (gate.passed) return undefined;
  const { count, ids } = gate.failing;
  const failing = count > 0 ? ` Failing: ${someOf(ids, 3, count)}.` : "";
  return { why: `${gateWording(incumbent, "the incumbent")}${failing}`, unknown: count === 0 };
}
