import type { EntryReport } from "../../core/report.ts";
import { gap, percent, pointsInterval } from "../../text/format.ts";
import { shortfall } from "../results/invalid-trials.ts";
import { metricOf, overInvalidLimit, rate } from "../results/scores.ts";
import { type Compared, commonLook, compare, type Evidence, type Fault, type Look } from "./compare.ts";
import { CLEARED, type Condition, checkCost, checkLatency, checkPassRate, costPosition } from "./thresholds.ts";

/** Where the decision rule leaves one challenger, with the comparisons that put it there. */
export type Standing = NonNullable<EntryReport["standing"]> & { entry: number; main: Compared; guards: Compared[] };

/** In order of precedence. */
const STATUSES = [
  ["failed", "ruled-out"],
  ["invalid", "invalid"],
  ["unsure", "open"],
] as const;

export const baselineComparisons = (evidence: Evidence): Compared[] =>
  evidence.results
    .entries((entry) => entry.role === "baseline")
    .map((challenger) => compare(evidence, { challenger, against: evidence.results.incumbent }, "baseline"));

/** A suite that cannot tell a weak model from the incumbent would call anything non-inferior. */
export const isInsensitive = (baselines: Compared[]): boolean =>
  baselines.length > 0 && !baselines.some(({ verdict }) => verdict === "worse");

/** What makes an invalid comparison so. A voided entry comes before one with too many invalid trials. */
export function faultIn({ run, results, voided }: Evidence, { pair, rows, slice }: Compared): Fault {
  const culprit = overInvalidLimit(results, pair.against, rows) ? pair.against : pair.challenger;
  const { cause, fix } = shortfall(run, results, culprit, rows);
  const where = slice === null ? "" : `on the guard slice ${slice}, `;
  return voided.get(pair.against) ?? voided.get(pair.challenger) ?? { cause: where + cause, fix };
}

export const sizeOf = (compared: Compared, margin: number): string =>
  `${gap(compared.difference.estimate ?? 0)} (${pointsInterval(compared, margin)})`;

export const placeOf = ({ slice }: Compared): string =>
  slice === null ? "in critical errors" : `on the guard slice ${slice}`;

/** The incumbent's score, if it is so low that an entry which fails everything would be within the margin. */
export function scoreWithinMargin({ results }: Evidence, { rows }: Compared): number | undefined {
  const { decision } = results.snapshot;
  const score = rate(results, results.incumbent, rows, metricOf(decision)).estimate ?? 0;
  return score <= decision.margin ? score : undefined;
}

function checkQuality(evidence: Evidence, main: Compared, look: Look): Condition {
  const { results } = evidence;
  const { margin } = results.snapshot.decision;
  const { against, difference, verdict, heldBack } = main;
  const unsure = (reason: string): Condition => ({ state: "unsure", reason });
  const cost = (): string => costPosition(results, main.pair.challenger, look, 1);
  if (verdict === "better") return CLEARED;
  if (verdict === "worse") {
    // With more cases, a cheaper entry may yet prove to be worse by less than the margin.
    const mayRecover = look.interim && difference.upper > -margin && ["below", "unclear"].includes(cost());
    return {
      state: mayRecover ? "unsure" : "failed",
      reason: `it is worse than ${against} by ${sizeOf(main, margin)}`,
    };
  }
  if (verdict === "non-inferior") {
    const within = `it is within the margin of ${against}`;
    const low = scoreWithinMargin(evidence, main);
    if (low !== undefined) return unsure(`${within}, as any entry would be, since ${against} scores ${percent(low)}`);
    const position = cost();
    if (position === "unknown") return unsure(`${within}, but a cost is unknown, so it cannot win as the cheaper one`);
    if (position !== "below") return unsure(`${within}, but is shown neither better nor cheaper`);
    if (!isInsensitive(baselineComparisons(evidence))) return CLEARED;
    return unsure(`${within} and cheaper, but on a suite that did not tell its weak baseline from ${against}`);
  }
  if (heldBack === "extractor-misses") {
    return unsure(`its gap to ${against} comes from right answers that the extractor missed`);
  }
  if (heldBack === "overlap") {
    return unsure(`its pass-rate interval overlaps that of ${against}, and the plan demands that they are apart`);
  }
  return unsure(`it cannot yet be distinguished from ${against} (${pointsInterval(main, margin)} points)`);
}

function checkGuard(evidence: Evidence, guard: Compared, look: Look): Condition {
  const { margin } = evidence.results.snapshot.decision;
  const where = placeOf(guard);
  if (guard.verdict === "invalid") return { state: "invalid", reason: faultIn(evidence, guard).cause };
  if (guard.verdict === "worse") {
    const reason = `it is worse than ${guard.against} ${where} by ${sizeOf(guard, margin)}`;
    const mayRecover = look.interim && guard.kind === "guard" && guard.difference.upper > -margin;
    return { state: mayRecover ? "unsure" : "failed", reason };
  }
  // Not being shown worse clears a guard only once all of its cases have run.
  const cleared = look.interim ? guard.difference.lower > -margin : guard.cases > 0;
  if (guard.heldBack && guard.difference.upper < 0) {
    return { state: "unsure", reason: `it trails ${where} through right answers that the extractor missed` };
  }
  return cleared ? CLEARED : { state: "unsure", reason: `too few cases ran to show that it is no worse ${where}` };
}

function guardsOf(evidence: Evidence, main: Compared): Compared[] {
  const { cases, snapshot } = evidence.results;
  const names = [...new Set(snapshot.decision.guardSlices)];
  const guards = names.map((name) => {
    const rows = main.rows.filter((row) => cases.at(row).slices.includes(name));
    return compare(evidence, main.pair, "guard", { name, rows });
  });
  return cases.canBeCritical ? [...guards, compare(evidence, main.pair, "critical")] : guards;
}

export function standingOf(evidence: Evidence, entry: number): Standing {
  const { results } = evidence;
  const main = compare(evidence, { challenger: entry, against: results.incumbent }, "main");
  const guards = guardsOf(evidence, main);
  const base = { entry, main, guards };
  if (main.verdict === "invalid") return { ...base, status: "invalid", reason: faultIn(evidence, main).cause };

  const look = commonLook(evidence, entry, results.incumbent);
  const checks = [
    checkQuality(evidence, main, look),
    ...guards.map((guard) => checkGuard(evidence, guard, look)),
    ...[checkPassRate, checkCost, checkLatency].map((check) => check(results, entry, look)),
  ];
  for (const [state, status] of STATUSES) {
    const check = checks.find((each) => each.state === state);
    if (check && check.state !== "cleared") return { ...base, status, reason: check.reason };
  }
  const { margin } = results.snapshot.decision;
  const reason =
    main.verdict === "better"
      ? `it is better than ${main.against} by ${sizeOf(main, margin)}`
      : `it is cheaper than ${main.against} and within the margin (${pointsInterval(main, margin)} points)`;
  return { ...base, status: "qualifies", reason };
}
