import { LIKELY_CAP_SHARE } from "../analysis/forecast/cost.ts";
import { CLEAR_GAP, type Forecast } from "../analysis/forecast/forecast.ts";
import { count, gap, list, plural, setPercent, usd } from "../text/format.ts";
import { tabulate } from "../text/table.ts";
import { textTable, wrap } from "../text/terminal-layout.ts";
import { caveatsOf } from "./captions.ts";
import { findingList } from "./text.ts";

function soundness({ findings }: Forecast): string {
  const problems = findings.filter(({ level }) => level !== "note").length;
  return problems === 0 ? "is sound" : `can run, but has ${plural(problems, "problem")}, listed below`;
}

function size({ cases, entries, seeds, trials }: Forecast): string {
  const kinds = Object.entries(cases).flatMap(([kind, number]) => (number > 0 ? plural(number, `${kind} case`) : []));
  const each = `${plural(entries.length, "entry", "entries")} and ${plural(seeds, "seed")}`;
  return `${list(kinds)}, with ${each}, make ${plural(trials, "trial")}.`;
}

function calls({ entries, judge, ...total }: Forecast, width: number): string {
  const rows = [
    ...entries.map((entry) => ({ ...entry, note: [entry.role, ...caveatsOf(entry)].join(", ") })),
    ...(judge ? [{ ...judge, id: "Judge", note: caveatsOf(judge).join() }] : []),
    { ...total, id: "Total", model: "", note: "" },
  ];
  const table = tabulate(rows, [
    { title: "Entry", words: true, cell: ({ id, note }) => ({ text: id, note }) },
    { title: "Model", words: true, cell: (row) => row.model },
    { title: "Calls", cell: (row) => count(row.calls) },
    { title: "Likely", cell: (row) => usd(row.likelyUsd) },
    { title: "At worst", cell: (row) => usd(row.worstUsd) },
  ]);
  return textTable(table, width);
}

function basis({ entries }: Forecast): string {
  const runs = [...new Set(entries.flatMap(({ estimatedFrom }) => estimatedFrom ?? []))];
  const unseen = entries.filter(({ calls, estimatedFrom }) => calls > 0 && estimatedFrom === null).map(({ id }) => id);
  const assumes = `assumes that replies use ${setPercent(LIKELY_CAP_SHARE)} of the token cap.`;
  if (runs.length === 0) return `The likely cost ${assumes}`;
  const seen = `The likely cost goes by the replies of ${runs.length > 1 ? "runs" : "run"} ${list(runs)}.`;
  return unseen.length > 0 ? `${seen} For ${list(unseen)}, it ${assumes}` : seen;
}

function cost(forecast: Forecast): string {
  const { calls, worstUsd, budgetUsd } = forecast;
  if (calls === 0) return "No model is called, so the run costs nothing.";
  const assumed = basis(forecast);
  const budget = `The budget of ${usd(budgetUsd)}`;
  return worstUsd <= (budgetUsd ?? 0)
    ? `${assumed} ${budget} covers the worst case.`
    : `${assumed} ${budget} is a hard cap below the worst case: a run that reaches it stops, and can be resumed.`;
}

function power({ power }: Forecast): string {
  if (!power) return "With no challenger, a run checks the incumbent alone.";
  const cases = (needed: number | null): string =>
    needed === null ? "more than a million cases" : `about ${plural(needed, "case")}`;
  const clusters = power.clustered ? ", and cases of one cluster that are half alike" : "";
  return [
    power.detectableGap === null
      ? "The suite is too small to detect any gap."
      : `The smallest gap that the suite can detect, four times in five, is ${gap(power.detectableGap)}.`,
    `A gap of ${gap(power.minGap)} (\`minGap\`) takes ${cases(power.casesForMinGap)}.`,
    power.margin > 0 &&
      `Showing an equal entry to be within the margin of ${gap(power.margin)} takes ${cases(power.casesForMargin)}.`,
    `These figures assume a variance of ${power.variance} in a case's difference${clusters}; a run measures it.`,
    power.overlap && "They allow for `test: overlap`, at pass rates near 80%.",
  ]
    .filter(Boolean)
    .join(" ");
}

function earlyStop({ earlyStop: { enabled, pays, saving, guarded } }: Forecast): string {
  const share = setPercent(Math.round(saving * 20) / 20);
  const guards = guarded ? " A winner stops only once its guards are cleared too, which may take all the cases." : "";
  const saves = `a gap of ${gap(CLEAR_GAP)} would spare about ${share} of the calls.${guards}`;
  if (pays) return enabled ? `Early stopping is on: ${saves}` : `Consider \`earlyStop: true\`: ${saves}`;
  return enabled ? "Early stopping is on, but will save little here, and needs about a tenth more cases." : "";
}

/** What `plan` prints. */
export function renderForecast(forecast: Forecast, width: number): string {
  const paragraph = (text: string): string => wrap(text, width);
  return [
    paragraph(`The suite ${forecast.suite} ${soundness(forecast)}. Its fingerprint is ${forecast.fingerprint}.`),
    paragraph(size(forecast)),
    forecast.calls > 0 ? calls(forecast, width) : "",
    ...[cost, power, earlyStop].map((part) => paragraph(part(forecast))),
    findingList(forecast.findings, width),
  ]
    .filter(Boolean)
    .join("\n\n");
}
