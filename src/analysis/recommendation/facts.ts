import { incumbentOf } from "../../core/entry.ts";
import type { EntryReport, Finding, Report } from "../../core/report.ts";
import { count, list, multiple, percent, percentRange, plural } from "../../text/format.ts";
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
}

/** Sentences that do not apply are false or undefined. */
export type Wording = Partial<Report["decision"]> & { headline: string; sentences: (string | false | undefined)[] };

export const reportOf = ({ entries }: Facts, entry: number): EntryReport => entries[entry] as EntryReport;

export const named = ({ id, system }: EntryReport): string => (system ? `the system ${id}` : id);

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
function passedOver({ evidence, decided: { top } }: Facts, standing: Standing, winner: Standing): string {
  const { rows } = commonLook(evidence, standing.entry, winner.entry);
  const ratio = costRatio(evidence.results, standing.entry, winner.entry, rows);
  if (ratio === null || (ratio === 1 && winner === top)) return "also qualifies, but scored no higher";
  if (ratio <= 1) return `also qualifies, but does not hold up against ${top?.main.challenger}`;
  const cost = Number.isFinite(ratio) && multiple(ratio) !== "1×" ? `${multiple(ratio)} as much` : "more";
  return `also qualifies, but costs ${cost}${standing === top ? " and is not shown to be enough better" : ""}`;
}

export function whyNot(facts: Facts, standing: Standing, subject: string): string {
  const { winner } = facts.decided;
  const { status, reason } = standing;
  if (status === "invalid") return `${subject} could not be judged: ${reason}.`;
  if (status === "qualifies" && winner) return `${subject} ${passedOver(facts, standing, winner)}.`;
  const despite = winner && gainOf(standing) > gainOf(winner) ? "scored higher but " : "";
  return `${subject} ${despite}${status === "ruled-out" ? "is ruled out" : "does not qualify"}: ${reason}.`;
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
