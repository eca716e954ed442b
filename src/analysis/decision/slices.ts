import { rowCount } from "../../suite/snapshot.ts";
import { brief } from "../../text/abridge.ts";
import { plural } from "../../text/format.ts";
import { firstCapabilityRow, rowsBetween } from "../results/case-table.ts";
import type { Results } from "../results/results.ts";
import { difference, metricOf } from "../results/scores.ts";
import type { Compared, Evidence, Look, Slice } from "./compare.ts";
import { compare } from "./compare.ts";
import type { Unmet } from "./condition.ts";
import { leftOpen, placeOf, sizeOf } from "./condition.ts";
import { inDoubt, mendExtractor, trails } from "./guards.ts";

/** Losing every case of a slice with fewer independent ones would not show it worse. */
const FEWEST_CASES = 6;
/** Before a run may stop early, this many cases of each slice must have run, or half of them. */
const CASES_TO_SEE = 10;

/** The slices that are no guards and could hold a switch back, each with all of its capability cases. */
export function watchedSlices({ cases, snapshot }: Results): Slice[] {
  const { guardSlices, ignoreSlices = [] } = snapshot.decision;
  const exempt = new Set([...guardSlices, ...ignoreSlices]);
  return [...cases.bySlice(rowsBetween(firstCapabilityRow(snapshot), rowCount(snapshot)))]
    .filter(([name, rows]) => (cases.clusteringOf(rows)?.count ?? rows.length) >= FEWEST_CASES && !exempt.has(name))
    .map(([name, rows]) => ({ name, rows }));
}

/** A collapse on one slice hides in a gain overall. Gives the slices that hold the switch back, worst first. */
export function checkSlices(evidence: Evidence, main: Compared, look: Look): { collapsed: Compared[]; unmet: Unmet[] } {
  const { results } = evidence;
  const { decision } = results.snapshot;
  const { pair } = main;
  const all = watchedSlices(results);
  const end = (look.rows.at(-1) ?? -1) + 1;
  const slices = all.map(({ name, rows }) => ({ name, size: rows.length, rows: rows.filter((row) => row < end) }));
  // Long inputs, say, can be invalid all through one slice and still be few in all.
  const ifFailed = { ...evidence, results: results.assuming([pair.challenger, "failed"], [pair.against, "failed"]) };
  const trailing = slices.filter(({ rows }) =>
    trails(difference(ifFailed.results, pair, rows, metricOf(decision)).estimate, decision.guardMargin),
  );
  const isShown = ({ difference }: Compared): boolean => difference.upper < -decision.guardMargin;

  const collapsed: Compared[] = [];
  const unmet: Unmet[] = [];
  for (const slice of trailing) {
    const compared = compare(evidence, pair, "slice", slice, all.length);
    if (isShown(compared)) collapsed.push(compared);
    else if (isShown(compare(ifFailed, pair, "slice", slice, all.length))) unmet.push(inDoubt(evidence, compared));
  }
  collapsed.sort((a, b) => a.difference.upper - b.difference.upper);
  const holds = collapsed.map((slice): Unmet => {
    const reason = `it is worse than ${slice.against} ${placeOf(slice)} by ${sizeOf(slice, decision.guardMargin)} over ${plural(slice.cases, "case")}`;
    if (slice.heldBack)
      return leftOpen(`${reason}, through right answers that the extractor missed`, mendExtractor(evidence));
    const next =
      "Mending its failures there and running again would settle it, as would listing a slice that does not matter under `decision.ignoreSlices`.";
    return { ...leftOpen(reason, next), setback: true };
  });
  const unseen = slices.find(({ rows, size }) => rows.length < Math.min(CASES_TO_SEE, size / 2));
  const doubt = look.interim && (trailing[0] ?? unseen);
  if (doubt) {
    const next = "A new run without `earlyStop` would settle it.";
    unmet.push(leftOpen(`too few cases ran to show how it does on the slice ${brief(doubt.name)}`, next));
  }
  return { collapsed, unmet: [...holds, ...unmet] };
}
