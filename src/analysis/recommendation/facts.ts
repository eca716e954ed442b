import { incumbentOf } from "../../core/entry.ts";
import type { EntryReport, Finding, Report, Setback } from "../../core/report.ts";
import type { RunSpec } from "../../store/run-spec.ts";
import {
  count,
  duration,
  gap,
  list,
  multiple,
  percent,
  percentRange,
  plural,
  pointsInterval,
} from "../../text/format.ts";
import { type Compared, commonLook, type Evidence, samePair } from "../decision/compare.ts";
import type { Decided } from "../decision/decide.ts";
import type { Standing } from "../decision/standing.ts";
import { costRatio } from "../results/figures.ts";
import { metricOf, rate } from "../results/scores.ts";

/** A paragraph names no more entries, errors or faults than this. */
export const MOST_NAMED = 3;
export const RERUN = "Rerun when a model's version, the prompt or the traffic changes.";

/** All that the recommendation is written from. */
export interface Facts {
  evidence: Evidence;
  decided: Decided;
  entries: EntryReport[];
  comparisons: Compared[];
  findings: Finding[];
  simulated: boolean;
  setbacks: Setback[];
  spec: RunSpec;
  earlier: { run: string; decision?: Pick<Report["decision"], "outcome" | "entry"> | null } | undefined;
}

/** Sentences that do not apply are false or undefined. */
export type Wording = Partial<Report["decision"]> & { headline: string; sentences: (string | false | undefined)[] };

export const reportOf = ({ entries }: Facts, entry: number): EntryReport => entries[entry] as EntryReport;

export const named = ({ id, system }: EntryReport): string => (system ? `the system ${id}` : id);

/** The prompt variant that the entry competed with, if that is not the first, which production runs. */
export function otherPrompt({ tuning }: EntryReport): string | undefined {
  return tuning?.chosen && tuning.chosen !== tuning.rates[0]?.variant ? tuning.chosen : undefined;
}

export const withPrompt = (entry: EntryReport): string =>
  otherPrompt(entry) ? `${named(entry)}, with the prompt ${otherPrompt(entry)}` : named(entry);

const gainOf = ({ main }: Standing): number => main.difference.estimate ?? -1;

export const bestFirst = (standings: Standing[]): Standing[] => standings.toSorted((a, b) => gainOf(b) - gainOf(a));

/** Both rates on the cases that the two share, so that they agree with the difference. */
export function bothRates(facts: Facts, { entry, main }: Standing, subject: string): string {
  const { results } = facts.evidence;
  const { decision } = results.snapshot;
  const own = rate(results, entry, main.rows, metricOf(decision));
  const other = rate(results, results.incumbent, main.rows, metricOf(decision));
  const verb = decision.metric === "severity" ? "had a severity-weighted score of" : "passed";
  const mine = `${subject} ${verb} ${percent(own.estimate)} (95% interval ${percentRange(own)})`;
  const theirs = `${percent(other.estimate)} (${percentRange(other)}) for ${named(incumbentOf(facts))}`;
  return `On ${plural(main.cases, "case")}, ${mine}, against ${theirs}.`;
}

export function remainingFailures({ errors }: EntryReport): string | false {
  const patterns = errors.slice(0, MOST_NAMED).map(({ type, severity, trials }, rank) => {
    const amount = rank === 0 ? plural(trials, "trial") : count(trials);
    return `${type} (${amount}${severity === "critical" ? ", critical" : ""})`;
  });
  const subject = errors.length > MOST_NAMED ? "Its commonest remaining failures" : "Its remaining failures";
  return errors.length > 0 && `${subject} are of type ${list(patterns)}.`;
}

/** Why a challenger that qualifies is not the winner. */
function passedOver(
  { evidence, decided: { top, tieBreaks = [] } }: Facts,
  standing: Standing,
  winner: Standing,
): string {
  const { rows } = commonLook(evidence, standing.entry, winner.entry);
  const ratio = costRatio(evidence.results, standing.entry, winner.entry, rows);
  const toTop = tieBreaks.find(({ pair }) => pair.challenger === standing.entry);
  if (toTop && toTop.difference.upper < 0)
    return `also qualifies, but does not hold up against ${top?.main.challenger}`;
  if (ratio === null) return "also qualifies, but scored no higher";
  if (ratio <= 1) return "also qualifies, but scored no higher and is not shown a tenth cheaper";
  const cost = Number.isFinite(ratio) && multiple(ratio) !== "1×" ? `${multiple(ratio)} as much` : "more";
  return `also qualifies, but costs ${cost}${standing === top ? " and is not shown to be enough better" : ""}`;
}

/** "no more than 4 points worse", or "at least 2 points better". */
export const atWorst = ({ difference: { lower } }: Compared): string =>
  lower > 0 ? `at least ${gap(lower)} better` : `no more than ${gap(lower)} worse`;

/** "costs 1.2× as much and has a p95 latency of 2.0 s against 1.1 s", as far as those are known. */
export function costAndLatency(own: EntryReport, incumbent: EntryReport): string {
  const [mine, theirs] = [own.latencyMs.p95, incumbent.latencyMs.p95];
  const cost = multiple(own.costRatio) === "1×" ? "costs the same" : `costs ${multiple(own.costRatio)} as much`;
  const known = [
    own.costRatio !== null && cost,
    mine !== null && theirs !== null && `has a p95 latency of ${duration(mine)} against ${duration(theirs)}`,
  ];
  return list(known.filter((clause) => clause !== false));
}

/** What replacing a retiring incumbent can lose, in quality, cost and latency. */
export function whatIsLost(facts: Facts, { entry, main }: Standing): string {
  const [own, incumbent] = [reportOf(facts, entry), incumbentOf(facts)];
  const [known, unknown] = [
    costAndLatency(own, incumbent),
    [
      own.costRatio === null && "cost",
      [own, incumbent].some(({ latencyMs }) => latencyMs.p95 === null) && "latency",
    ].filter((what) => what !== false),
  ];
  const quality = `In quality ${own.id} is ${atWorst(main)} (${pointsInterval(main)})`;
  return `${quality}${known && `; it ${known}`}${unknown.length > 0 ? `; its ${list(unknown)} could not be compared` : ""}.`;
}

export function whyNot(facts: Facts, standing: Standing, subject: string): string {
  const { winner } = facts.decided;
  const { status, unmet } = standing;
  const reasons = new Set(unmet.filter((each) => each.status === status).map(({ reason }) => reason));
  const reason =
    [...reasons].slice(0, MOST_NAMED).join("; ") +
    (reasons.size > MOST_NAMED ? `; and ${count(reasons.size - MOST_NAMED)} more` : "");
  if (status === "invalid") return `${subject} could not be judged: ${reason}.`;
  if (status === "qualifies" && winner) return `${subject} ${passedOver(facts, standing, winner)}.`;
  const despite = winner && gainOf(standing) > gainOf(winner) ? "scored higher but " : "";
  return `${subject} ${despite}${status === "ruled-out" ? "is ruled out" : standing.favoured ? "is held back" : "does not qualify"}: ${reason}.`;
}

/** A cheap entry, still in the running, that these cases cannot tell from the `dear` one. */
export function cheapWithinNoise(facts: Facts, dear: number): string | undefined {
  const { results } = facts.evidence;
  const [found] = facts.decided.standings.flatMap(({ entry, status }) => {
    if (entry === dear || results.entry(entry).role !== "cheap" || !["open", "qualifies"].includes(status)) return [];
    const compared = facts.comparisons.find(({ pair }) => samePair(pair, { challenger: entry, against: dear }));
    if (!compared || compared.difference.lower > 0 || compared.difference.upper < 0) return [];
    const ratio = costRatio(results, entry, dear, compared.rows);
    return ratio !== null && ratio >= 1 ? [] : { id: results.entry(entry).id, ratio };
  });
  if (!found) return undefined;
  const cost = found.ratio === null ? "" : `, at ${multiple(found.ratio)} its cost`;
  return `The cheap entry, ${found.id}, is within noise of ${results.entry(dear).id}${cost}.`;
}
