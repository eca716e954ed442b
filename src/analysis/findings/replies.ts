import { isChallenger } from "../../core/entry.ts";
import type { Finding } from "../../core/report.ts";
import { countOf } from "../../stats/count.ts";
import { count, percent, plural } from "../../text/format.ts";
import type { Compared } from "../decision/compare.ts";
import { capabilityRows, type RunView, sharedRows } from "../decision/run-view.ts";
import { rowsBetween } from "../results/case-table.ts";
import { causesOf, REMEDIES } from "../results/invalid-trials.ts";
import type { Results, Trial, TrialCause } from "../results/results.ts";
import { invalidShare, overInvalidLimit, scoresOf } from "../results/scores.ts";

const MOST_QUOTED_CHARS = 200;
/** Causes whose stored message says more than their name does. */
const QUOTED: TrialCause[] = [
  "provider-error",
  "rejected-case",
  "judge-error",
  "judge-unreadable",
  "grader-error",
  "unknown-stop",
];
/** Refusals or misses in this share of trials are worth a warning even where all entries have them. */
const WIDESPREAD = 0.1;

function example({ results }: RunView, entry: number, cause: TrialCause): string {
  const message = QUOTED.includes(cause) ? results.messageOf(entry, cause) : undefined;
  return message ? ` The first said: “${message.replace(/\s+/g, " ").slice(0, MOST_QUOTED_CHARS)}”` : "";
}

/** The side with more invalid trials is, and the other too if it is over the limit. */
function isToBlame(results: Results, { pair, rows }: Compared, entry: number): boolean {
  const sides = [pair.challenger, pair.against];
  const most = Math.max(...sides.map((side) => invalidShare(results, side, rows)));
  return (
    sides.includes(entry) && (invalidShare(results, entry, rows) === most || overInvalidLimit(results, entry, rows))
  );
}

/** `voiding` are the comparisons that could not be made. */
function invalidTrials(view: RunView, entry: number, voiding: Compared[]): Finding[] {
  const { results } = view;
  const { seeds, decision, rows: kinds } = results.snapshot;
  const { id } = results.entry(entry);
  const rows = capabilityRows(view, entry);
  const trials = rows.length * seeds;
  const ranInto = ([cause]: [TrialCause, number]): boolean => cause !== "not-run";
  const causes = causesOf(results, entry, rows).filter(ranInto);
  const isOver = (hit: number): boolean => hit / trials > decision.maxInvalidRate;
  const isAlone = results.entries(isChallenger).length === 0 && entry === results.incumbent;
  const matters = isAlone
    ? overInvalidLimit(results, entry, rows)
    : voiding.some((compared) => isToBlame(results, compared, entry));
  const findings = causes.map(([cause, hit]): Finding => {
    const { code, happened, fix } = REMEDIES[cause];
    const voids = matters && (isOver(hit) || !isOver(causes[0]?.[1] ?? 0));
    const effect = voids
      ? "They leave a comparison open, which voids it."
      : "They count neither as passes nor as failures, and widen its intervals.";
    const seen = `${count(hit)} of ${plural(trials, "trial")} of ${id} (${percent(hit / trials)}) ${happened}.`;
    const message = `${seen} ${effect} ${fix(view.id, results, entry)}${example(view, entry, cause)}`;
    return { code, entry: id, level: voids ? "invalid" : "warning", message };
  });

  const aside = (from: number, to: number, what: string, effect: string): void => {
    for (const [cause, hit] of causesOf(results, entry, rowsBetween(from, to)).filter(ranInto)) {
      const { code, happened, fix } = REMEDIES[cause];
      if (findings.some((finding) => finding.code === code) && what === "regression") continue;
      const message = `${plural(hit, `${what} trial`)} of ${id} ${happened}. ${effect} ${fix(view.id, results, entry)}`;
      findings.push({ code, entry: id, level: "warning", message });
    }
  };
  const tuning = view.schedule.tunings[entry];
  if (tuning?.doubtful && tuning.chosen !== undefined) {
    aside(0, kinds.tuning, "tuning", "With them graded, another prompt variant might have been chosen.");
  }
  aside(kinds.tuning, kinds.tuning + kinds.regression, "regression", "They do not bear on the decision.");
  return findings;
}

/** How many of the entry's trials are of this kind, and a rival that has clearly fewer on the same cases. */
function prevalence(
  view: RunView,
  entry: number,
  fits: (trial: Trial) => unknown,
): { notable: boolean; hit: number; share: string; against: string } {
  const { results } = view;
  const own = capabilityRows(view, entry);
  const hit = countOf(results.trials(entry, own), fits);
  const standsOutFrom = (rival: number): boolean => {
    const rows = sharedRows(view, entry, rival);
    const shares = (side: number): Float64Array =>
      scoresOf(results, side, rows, (trial) => (fits(trial) ? 1 : 0)).valid;
    const theirs = shares(rival);
    const gaps = [...shares(entry)].map((share, index) => share - Number(theirs[index]));
    const [more, fewer] = [countOf(gaps, (gap) => gap > 0), countOf(gaps, (gap) => gap < 0)];
    // A sign test on cases, and a gap that is large enough to matter.
    return more - fewer > 2.2 * Math.sqrt(more + fewer) && more >= 3 * fewer && more >= 0.02 * rows.length;
  };
  const rival = hit > 0 ? results.entries().find((other) => other !== entry && standsOutFrom(other)) : undefined;
  const trials = own.length * results.snapshot.seeds;
  return {
    notable: rival !== undefined || hit / trials >= WIDESPREAD,
    hit,
    share: `${count(hit)} of ${plural(trials, "trial")} (${percent(hit / trials)})`,
    against: rival === undefined ? "" : `, far more than for ${results.entry(rival).id}`,
  };
}

function refusals(view: RunView, entry: number): Finding[] {
  const { id } = view.results.entry(entry);
  const refused = (trial: Trial): boolean => trial.stop === "refused" && trial.status === "failed";
  const { notable, share, against } = prevalence(view, entry, refused);
  if (!notable) return [];
  const message = `Refusals ended ${share} of ${id}${against}. They count as its own failures. Read them with \`bakeoff diagnose ${view.id}\`: a content filter or a phrase in the prompt may be the cause.`;
  return [{ code: "refusals", entry: id, level: "warning", message }];
}

function extractorMisses(view: RunView, entry: number, comparisons: Compared[]): Finding[] {
  const { id } = view.results.entry(entry);
  const { notable, hit, share, against } = prevalence(view, entry, (trial) => trial.missed);
  const sways = comparisons.some(({ heldBack, pair, difference }) => {
    const trailing = (difference.upper < 0 ? pair.challenger : pair.against) === entry;
    return heldBack === "extractor-misses" && trailing && hit > 0;
  });
  if (!notable && !sways) return [];
  const effect = sways ? " No verdict is given on a gap that these explain." : "";
  const message = `The right answer was in the reply, but in a form that the grader missed, in ${share} of ${id}${against}.${effect} Mend \`extract\`, then run \`bakeoff regrade ${view.id} SUITE\`; or ask for the format in the prompt.`;
  return [{ code: "extractor-misses", entry: id, level: "warning", message }];
}

/** What the replies themselves show: invalid trials, refusals, and right answers that were not picked out. */
export const replyFindings = (view: RunView, comparisons: Compared[], voiding: Compared[]): Finding[] =>
  view.results
    .entries()
    .flatMap((entry) => [
      ...invalidTrials(view, entry, voiding),
      ...refusals(view, entry),
      ...extractorMisses(view, entry, comparisons),
    ]);
