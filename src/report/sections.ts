import type { Comparison, EntryReport, Finding, Report } from "../core/report.ts";
import { abridge, brief, someOf } from "../text/abridge.ts";
import { count, gap, list, percent, plural, points, setPercent, usd } from "../text/format.ts";
import { type Cell, type Column, type Table, tabulate } from "../text/table.ts";
import { isGuard, nameIn, nameOf } from "./captions.ts";
import { comparisonTable, differenceCell, entryTable, entryTableNote, ifKnown, rateCell } from "./columns.ts";
import { groupBy } from "./group-by.ts";

/** A part of the report that reads the same in every format. */
export interface Section {
  title: string;
  text: string;
  table: Table;
}

const MOST_COMPARISONS = 40;
const MOST_FINDINGS = 30;
const MOST_IDS = 3;

export const ENTRY: Column<EntryReport> = { title: "Entry", words: true, cell: nameOf };

/** Findings of one level, bounded in number and length. */
export function findingsAt({ findings }: Report, level: Finding["level"]): Finding[] {
  const all = findings.filter((finding) => finding.level === level);
  const shown = all.slice(0, MOST_FINDINGS).map((finding) => ({ ...finding, message: abridge(finding.message, 1000) }));
  const message = `${count(all.length - shown.length)} more are in report.json.`;
  return all.length > shown.length ? [...shown, { code: "more", entry: null, level, message }] : shown;
}

/** The findings that go beside the decision, gravest first. */
export const alerts = (report: Report): Finding[] => [
  ...findingsAt(report, "invalid"),
  ...findingsAt(report, "warning"),
];

/** The alerts for a short text: an invalid finding that only its figures tell from an earlier one is not told again. */
export function briefAlerts(report: Report): Finding[] {
  const gistOf = ({ entry, message }: Finding): string =>
    message.replace(` of ${entry} `, "").replace(/“.*|[\d.,]/g, "");
  const invalid = [...groupBy(findingsAt(report, "invalid"), gistOf).values()].flatMap(([first, ...rest]) => {
    if (!first) return [];
    const others = rest.flatMap(({ entry }) => entry ?? []);
    return others.length > 0 ? { ...first, message: `${first.message} Likewise for ${list(others)}.` } : first;
  });
  return [...invalid, ...findingsAt(report, "warning")];
}

function originOf({ origin }: Report): string | null {
  if (origin.kind === "watch") return `This is a scheduled rerun. ${abridge(origin.trigger, 1000)}`;
  if (origin.kind === "regrade") return `The replies of run ${origin.earlier} were graded again, with no entry called.`;
  if (origin.kind === "add") return `Joined late, after run ${origin.earlier}: ${someOf(origin.late, 20)}.`;
  return null;
}

/** Sentences on how this run came about, how it ended and what follows it. */
export const circumstances = (report: Report): string[] =>
  [
    originOf(report),
    ifKnown(report.earlyStop, ({ look, looks, callsSaved, usdSaved }) => {
      const saved = `${plural(callsSaved, "call")}${usdSaved ? ` and about ${usd(usdSaved)}` : ""}`;
      const ended = `The run ended at look ${look} of ${looks}`;
      return callsSaved > 0 ? `${ended}. Early stopping saved ${saved}.` : `${ended}, with no call saved.`;
    }),
    ifKnown(
      report.decision.experiment,
      ({ units, share, effect, baseRate }) =>
        `The A/B test to run next: send ${setPercent(share)} of users to the winner. About ${count(units)} users ` +
        `in all would show a change of ${gap(effect)} from a rate of ${percent(baseRate)}. \`bakeoff ab\` reads the result.`,
    ),
  ].filter((sentence) => sentence !== null);

export const results = (report: Report): Section => ({
  title: "Results",
  text: entryTableNote(report),
  table: entryTable(report),
});

/** The planned comparisons, with a guard only where it stands in a challenger's way or the winner trails on it. */
export function tellingComparisons({ comparisons, decision }: Report): Comparison[] {
  const tells = ({ challenger, verdict, heldBack, difference }: Comparison): boolean =>
    verdict === "worse" ||
    ((heldBack !== null || [decision.entry, decision.leaning].includes(challenger)) && (difference.estimate ?? 0) < 0);
  return comparisons.filter((each) => (isGuard(each) ? tells(each) : each.kind !== "exploratory"));
}

export function comparisons(report: Report): Section | null {
  const telling = tellingComparisons(report);
  if (telling.every(({ difference }) => difference.estimate === null)) return null;
  const rest = telling.length - MOST_COMPARISONS;
  return {
    title: "Paired differences",
    text: `Each pair is compared on the same cases, with an interval at the level shown.${rest > 0 ? ` ${count(rest)} more are in report.json.` : ""}`,
    table: comparisonTable(report, telling.slice(0, MOST_COMPARISONS)),
  };
}

const caseList = (cases: { count: number; ids: string[] }): string =>
  cases.count === 0 ? "none" : someOf(cases.ids, MOST_IDS, cases.count);

function changes(report: Report): Section | null {
  if (!report.changes) return null;
  const { earlier, differingHashes, entries } = report.changes;
  const served = (models: string[]): string => someOf(models, 3) || "unknown";
  return {
    title: `Changes since run ${earlier}`,
    text: `On the entries and cases that both runs share, with 95% intervals. ${
      differingHashes.length > 0
        ? `These hashes differ: ${differingHashes.join(", ")}.`
        : "The fingerprint is the same."
    }`,
    table: tabulate(entries, [
      { title: "Entry", words: true, cell: ({ id }) => nameIn(report, id) },
      {
        title: "Served",
        words: true,
        cell: ({ servedBefore, servedNow }) => {
          const [before, now] = [served(servedBefore), served(servedNow)];
          return servedNow.length === 0 ? null : { text: now, note: before === now ? "unchanged" : `was ${before}` };
        },
      },
      { title: "Cases", cell: ({ cases }) => count(cases) },
      { title: "Change in points", cell: ({ difference }) => differenceCell(difference) },
      { title: "Now passing", words: true, cell: ({ fixed }) => caseList(fixed) },
      { title: "Now failing", words: true, cell: ({ broken }) => caseList(broken) },
    ]),
  };
}

function gateOf({ regression }: EntryReport): Cell | null {
  return ifKnown(regression?.gate, ({ cases, failing, ungraded }) => {
    const note = `fails ${count(failing.count)} of its ${count(cases)}`;
    const text = failing.count > 0 ? "not passed" : ungraded ? "open" : "passed";
    return { text, note: ungraded ? `${note}, ${count(ungraded.count)} ungraded` : note };
  });
}

function regression({ entries, suiteBias, method }: Report): Section | null {
  if (!entries.some((entry) => entry.regression)) return null;
  const biasOf = ({ id }: EntryReport): Cell | null =>
    ifKnown(
      suiteBias.find(({ challenger, bias }) => challenger === id && bias !== null),
      ({ bias, capabilityGap, pooledGap }) => ({
        text: points(bias),
        note: `gap ${points(capabilityGap)}, pooled ${points(pooledGap)}`,
      }),
    );
  return {
    title: "Regression cases and the suite's bias",
    text:
      `These cases (${count(method.cases.regression)}) come from one model's failures, so they are a gate for that model ` +
      "alone and no part of the decision. Bias is what pooling them with the rest would take off a challenger's gap.",
    table: tabulate(entries, [
      ENTRY,
      { title: "Capability", cell: (entry) => ifKnown(entry.passRate.estimate, percent) },
      { title: "Regression", cell: (entry) => ifKnown(entry.regression?.passRate.estimate, percent) },
      { title: "Pooled", cell: (entry) => ifKnown(entry.regression?.pooledPassRate.estimate, percent) },
      { title: "Bias in points", cell: biasOf },
      { title: "Gate", words: true, cell: gateOf },
      { title: "Failing cases", words: true, cell: (entry) => ifKnown(entry.regression?.failing, caseList) },
      { title: "Ungraded cases", words: true, cell: (entry) => ifKnown(entry.regression?.gate?.ungraded, caseList) },
    ]),
  };
}

function variants({ entries, promptEffect, method }: Report): Section | null {
  const tried = entries.find((entry) => entry.tuning?.rates.length)?.tuning?.rates;
  if (!tried) return null;
  const effectOf = ({ id }: EntryReport): Cell | null => {
    const { sharedPromptGap = null, bestPromptGap = null } = promptEffect.find((it) => it.challenger === id) ?? {};
    if (sharedPromptGap === null || bestPromptGap === null) return null;
    return {
      text: points(bestPromptGap - sharedPromptGap),
      note: `gap from ${points(sharedPromptGap)} to ${points(bestPromptGap)}`,
    };
  };
  return {
    title: "Prompt variants",
    text:
      `Each entry tries every variant on ${plural(method.cases.tuning, "held-out case")}, then competes with its best, though the incumbent keeps the first unless another is shown better. ` +
      "The prompt's effect is how far a challenger's gap moves when each side has its best variant in place of the first.",
    table: tabulate(entries, [
      ENTRY,
      ...tried.map(({ variant }) => ({
        title: brief(variant),
        cell: ({ tuning }: EntryReport) => ifKnown(tuning?.rates.find((it) => it.variant === variant)?.score, percent),
      })),
      { title: "Competed with", words: true, cell: ({ tuning }) => tuning?.chosen ?? null },
      { title: "Prompt's effect in points", cell: effectOf },
    ]),
  };
}

function grading({ entries }: Report): Section | null {
  if (!entries.some((entry) => entry.byGrading?.programmatic)) return null;
  const part = (title: string, key: "programmatic" | "judged"): Column<EntryReport>[] => [
    { title, cell: ({ byGrading }) => ifKnown(byGrading?.[key]?.passRate, rateCell) },
    { title: "Cases", cell: ({ byGrading }) => ifKnown(byGrading?.[key]?.cases, count) },
  ];
  return {
    title: "Programmatic and judged cases",
    text: "No judge touches the programmatic cases. If only the judged rate moves between runs, suspect the judge. Intervals are 95%.",
    table: tabulate(entries, [ENTRY, ...part("Programmatic", "programmatic"), ...part("Judged", "judged")]),
  };
}

/** The sections that only some runs have. */
export const diagnostics = (report: Report): Section[] =>
  [changes(report), regression(report), variants(report), grading(report)].filter((section) => section !== null);

/** What follows the decision where there are no plots. */
export const textSections = (report: Report): Section[] =>
  [results(report), comparisons(report), ...diagnostics(report)].filter((section) => section !== null);
