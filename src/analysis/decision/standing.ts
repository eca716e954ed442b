import type { EntryReport } from "../../core/report.ts";
import { pointsInterval } from "../../text/format.ts";
import { overInvalidLimit } from "../results/scores.ts";
import type { Compared, Evidence } from "./compare.ts";
import { commonLook, compare, lacksTrials } from "./compare.ts";
import type { Unmet } from "./condition.ts";
import { sizeOf, voidedBy } from "./condition.ts";
import { checkGuard, guardsOf } from "./guards.ts";
import { checkQuality } from "./quality.ts";
import { checkSlices } from "./slices.ts";
import { checkCost, checkLatency, checkPassRate } from "./thresholds.ts";

/** Where the decision rule leaves one challenger, with the comparisons that put it there. */
export interface Standing extends NonNullable<EntryReport["standing"]> {
  entry: number;
  main: Compared;
  /** Its guards, and any slice that holds it back. */
  guards: Compared[];
  /** The gravest first. Empty if it qualifies. */
  unmet: Unmet[];
  /** It is good enough overall, whatever else stands in its way. */
  favoured: boolean;
}

const PRECEDENCE: Unmet["status"][] = ["ruled-out", "invalid", "open"];

function winningReason({ results }: Evidence, main: Compared): string {
  const { margin, retiring } = results.snapshot.decision;
  if (main.verdict === "better") return `it is better than ${main.against} by ${sizeOf(main, margin)}`;
  const within = retiring
    ? `within the margin of ${main.against}`
    : `cheaper than ${main.against} and within the margin`;
  return `it is ${within} (${pointsInterval(main, margin)} points)`;
}

export function standingOf(evidence: Evidence, entry: number): Standing {
  const { results } = evidence;
  const pair = { challenger: entry, against: results.incumbent };
  const main = compare(evidence, pair, "main");
  const guards = guardsOf(evidence, main);
  if (main.verdict === "invalid") {
    const fault = voidedBy(evidence, main);
    return { entry, main, guards, unmet: [fault], favoured: false, status: fault.status, reason: fault.reason };
  }

  const look = commonLook(evidence, entry, results.incumbent);
  const quality = checkQuality(evidence, main, look);
  const passRate = checkPassRate(results, entry, look);
  const slices = checkSlices(evidence, main, look);
  const guarded = guards.map((guard) => checkGuard(evidence, guard, look));
  const unmet = [
    quality?.status === "open" && lacksTrials(results, main) ? voidedBy(evidence, main) : quality,
    ...guarded,
    ...slices.unmet,
    passRate?.status === "open" && overInvalidLimit(results, entry, look.rows) ? voidedBy(evidence, main) : passRate,
    checkCost(results, pair, look),
    checkLatency(results, pair, look),
  ]
    .filter((each) => each !== undefined)
    .sort((a, b) => PRECEDENCE.indexOf(a.status) - PRECEDENCE.indexOf(b.status));
  const { status = "qualifies", reason = winningReason(evidence, main) } = unmet[0] ?? {};
  // A guard is void only where its invalid trials could change what it says.
  const told = guards.map((guard, at) =>
    guard.verdict === "invalid" && guarded[at]?.status !== "invalid"
      ? { ...guard, verdict: "inconclusive" as const }
      : guard,
  );
  return { entry, main, guards: [...told, ...slices.collapsed], unmet, favoured: !quality, status, reason };
}
