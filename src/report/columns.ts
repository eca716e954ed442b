import type { Interval } from "../core/interval.ts";
import type { Comparison, EntryReport, Report } from "../core/report.ts";
import { brief } from "../text/abridge.ts";
import {
  count,
  duration,
  level,
  list,
  multiple,
  percent,
  percentRange,
  plural,
  points,
  pointsRange,
  usd,
} from "../text/format.ts";
import { type Cell, type Column, inline, type Table, tabulate } from "../text/table.ts";
import { HELD_BACK, nameAndRole, nameIn, verdictBadge } from "./captions.ts";

export const ifKnown = <Value, Shown>(value: Value | null | undefined, show: (value: Value) => Shown): Shown | null =>
  value === null || value === undefined ? null : show(value);

export const rateCell = (rate: Interval, thresholds: number[] = []): Cell | null =>
  ifKnown(rate.estimate, (estimate) => ({ text: percent(estimate, thresholds), note: percentRange(rate, thresholds) }));

/** The figure that the decision is about. */
export const decidingRate = (entry: EntryReport): Interval => entry.severityScore ?? entry.passRate;

export const differenceCell = (difference: Interval, margin = 0): Cell | null =>
  ifKnown(difference.estimate, (estimate) => ({ text: points(estimate), note: pointsRange(difference, margin) }));

const graded = ({ trials: { passed, failed, invalid }, stoppedEarly }: EntryReport): Cell => ({
  text: `${count(passed + failed)}${invalid > 0 ? ` of ${count(passed + failed + invalid)}` : ""}`,
  note: stoppedEarly ? "stopped early" : "",
});

const tokens = ({ tokens: { input, output, reasoning } }: EntryReport): Cell | null =>
  ifKnown(input, () => ({
    text: `${count(input)} / ${count(output)}`,
    note: reasoning ? `${count(reasoning)} reasoning` : "",
  }));

/** The one table, for the page, Markdown, the terminal and the mail. Its `core` is what a decision turns on. */
export function entryTable({ entries, plan }: Report, only?: "core"): Table {
  const columns: (Column<EntryReport> & { core?: true })[] = [
    { title: "Entry", core: true, words: true, cell: nameAndRole },
    {
      title: "Pass rate",
      core: true,
      cell: (entry) => rateCell(entry.passRate, plan.minPassRate ? [plan.minPassRate] : []),
    },
    { title: "Severity score", core: true, cell: (entry) => ifKnown(entry.severityScore, rateCell) },
    { title: "Trials graded", core: true, cell: graded },
    { title: "Seeds agree", cell: (entry) => ifKnown(entry.seedAgreement, percent) },
    { title: "Cost per case", core: true, cell: (entry) => ifKnown(entry.costPerCaseUsd, usd) },
    { title: "Cost per pass", cell: (entry) => ifKnown(entry.costPerPassUsd, usd) },
    { title: "Relative cost", core: true, cell: (entry) => ifKnown(entry.costRatio, multiple) },
    { title: "Tokens in / out", cell: tokens },
    { title: "Latency p50", cell: (entry) => ifKnown(entry.latencyMs.p50, duration) },
    { title: "Latency p95", core: true, cell: (entry) => ifKnown(entry.latencyMs.p95, duration) },
    { title: "Tool calls", cell: (entry) => ifKnown(entry.toolCallsPerTrial, (mean) => `${Number(mean.toFixed(2))}`) },
    { title: "Retries", cell: (entry) => count(entry.retries) },
    { title: "Escalated", cell: (entry) => ifKnown(entry.escalationRate, percent) },
    { title: "Truncated", cell: (entry) => ifKnown(entry.truncationRate, percent) },
    { title: "Refused", cell: (entry) => ifKnown(entry.refusalRate, percent) },
  ];
  return tabulate(entries, only ? columns.filter(({ core }) => core) : columns);
}

/** What a reader needs to read the one table, and what it could not show. */
export function entryTableNote({ entries, method }: Report): string {
  const unknown = [
    ...(entries.every((entry) => entry.costPerCaseUsd === null) ? ["cost"] : []),
    ...(entries.every((entry) => entry.tokens.input === null) ? ["token use"] : []),
    ...(entries.every((entry) => entry.latencyMs.p50 === null) ? ["latency"] : []),
  ];
  return [
    `The suite has ${plural(method.cases.capability, "capability case")} and ${plural(method.seeds, "seed")}.`,
    "Each rate has its 95% interval.",
    ...(entries.some(({ trials }) => trials.invalid > 0)
      ? ["A rate is of graded trials only, but its interval allows for any result of the others."]
      : []),
    ...(entries.some((entry) => entry.costRatio !== null)
      ? ["Relative cost leaves out cache and batch discounts."]
      : []),
    ...(unknown.length > 0 ? [`Not known for this run: ${list(unknown)}.`] : []),
  ].join(" ");
}

export function scopeOf({ kind, slice }: Comparison): string {
  if (kind === "critical") return "free of critical errors";
  if (slice !== null) return `${kind === "guard" ? "guard slice" : "slice"} ${brief(slice)}`;
  if (kind === "tie-break") return "tie-break";
  return kind === "baseline" ? "baseline check" : "overall";
}

export function comparisonTable(report: Report, comparisons: Comparison[]): Table {
  // Where all are simulated, the notice above the table says so once.
  const allSimulated = report.entries.every(({ simulated }) => simulated);
  const entries = report.entries.map((entry) => ({ ...entry, simulated: entry.simulated && !allSimulated }));
  const pairOf = (comparison: Comparison): string => {
    const pair = [comparison.challenger, comparison.against]
      .map((id) => inline(nameIn({ ...report, entries }, id)))
      .join(" against ");
    return comparison.kind === "main" || comparison.kind === "registered" ? pair : `${pair}, ${scopeOf(comparison)}`;
  };
  return tabulate(comparisons, [
    { title: "Comparison", words: true, cell: pairOf },
    { title: "Difference in points", cell: ({ difference }) => differenceCell(difference, report.plan.margin) },
    { title: "Level", cell: ({ confidence }) => level(confidence) },
    {
      title: "Verdict",
      words: true,
      cell: (it) => ({ text: verdictBadge(it).word, note: it.heldBack ? HELD_BACK[it.heldBack] : "" }),
    },
  ]);
}
