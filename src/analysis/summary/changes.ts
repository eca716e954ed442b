import type { Interval } from "../../core/interval.ts";
import type { Changes } from "../../core/report.ts";
import { Hashes } from "../../core/run.ts";
import { differenceOf, intervalOf, type Scores } from "../../stats/bracket.ts";
import { countOf } from "../../stats/count.ts";
import { sum } from "../../stats/sum.ts";
import { brief } from "../../text/abridge.ts";
import { count, plural } from "../../text/format.ts";
import { capabilityRows, type RunView, servedModels } from "../decision/run-view.ts";
import { firstCapabilityRow } from "../results/case-table.ts";
import type { Measure } from "../results/scores.ts";
import { scoresOf, turnedToPass } from "../results/scores.ts";

/** The capability cases that an entry ran in both runs, and its scores on any of them, then and now. */
export function acrossRuns(
  now: RunView,
  entry: number,
  earlier: RunView,
  former: number,
): {
  rows: number[];
  on(rows: number[], measure?: Measure, tail?: number): { before: Scores; after: Scores; difference: Interval };
} {
  const { cases } = now.results;
  const formerRows = new Map(capabilityRows(earlier, former).map((row) => [earlier.results.cases.ids[row], row]));
  return {
    rows: capabilityRows(now, entry).filter((row) => formerRows.has(cases.ids[row])),
    on(rows, measure, tail) {
      const matching = rows.flatMap((row) => formerRows.get(cases.ids[row]) ?? []);
      const [before, after] = [
        scoresOf(earlier.results, former, matching, measure),
        scoresOf(now.results, entry, rows, measure),
      ];
      return { before, after, difference: intervalOf(differenceOf(after, before, cases.clustersOf(rows)), tail) };
    },
  };
}

function entryChanges(now: RunView, entry: number, earlier: RunView, former: number): Changes["entries"][number] {
  const { cases } = now.results;
  const { rows, on } = acrossRuns(now, entry, earlier, former);
  const { before, after, difference } = on(rows);
  return {
    id: now.results.entry(entry).id,
    servedBefore: servedModels(earlier, former).map(([model]) => model),
    servedNow: servedModels(now, entry).map(([model]) => model),
    cases: rows.length,
    difference,
    fixed: cases.list(turnedToPass(rows, before, after)),
    broken: cases.list(turnedToPass(rows, after, before)),
  };
}

/** Fewer cases in common than this share of the smaller run say little of the rest. */
const LEAST_SHARED = 0.5;

/** Bounds that wide would pass any change. */
function whyIncomparable(earlier: RunView, now: RunView): string | undefined {
  const { rows, on } = acrossRuns(now, now.results.incumbent, earlier, earlier.results.incumbent);
  if (rows.length === 0) return `no capability case has the same id in run ${earlier.id}`;
  const { cases, snapshot } = now.results;
  const fewer = Math.min(snapshot.rows.capability, earlier.results.snapshot.rows.capability);
  const earlierIds = new Set(earlier.results.cases.ids);
  const shared = countOf(cases.ids.slice(firstCapabilityRow(snapshot)), (id) => earlierIds.has(id));
  if (shared < LEAST_SHARED * fewer)
    return `only ${plural(shared, "case")} of ${count(fewer)} kept their ids since run ${earlier.id}`;

  const bySlice = cases.bySlice(rows);
  const parts: [where: string, rows: number[]][] = [
    ["", rows],
    [" on the cases that can be critical", cases.critical(rows)],
    ...snapshot.decision.guardSlices.map((name): [string, number[]] => [
      ` on the guard slice ${brief(name)}`,
      bySlice.get(name) ?? [],
    ]),
  ];
  for (const [where, part] of parts) {
    // One invalid case in a small part hides little.
    const most = Math.max(snapshot.decision.maxInvalidRate * part.length, part === rows ? 0 : 1);
    const isLacking = ({ worst, best }: Scores): boolean => sum(best) - sum(worst) > most;
    const { before, after } = on(part);
    const lacking = isLacking(after) ? now : isLacking(before) && earlier;
    if (lacking) return `too many of the incumbent's trials${where} in run ${lacking.id} are invalid`;
  }
  return undefined;
}

/** Joins two runs by entry id and case id. Each difference is of the pass rate, now less before. */
export function changesSince(earlier: RunView, now: RunView): Changes {
  const [before, after] = [earlier.results.snapshot, now.results.snapshot];
  return {
    earlier: earlier.id,
    differingHashes: Hashes.keyof().options.filter(
      (name) =>
        before.hashes[name] !== after.hashes[name] ||
        (name === "grading" && before.gradingVersion !== after.gradingVersion),
    ),
    incomparable: whyIncomparable(earlier, now),
    entries: after.entries.flatMap(({ id }, entry) => {
      const former = before.entries.findIndex((each) => each.id === id);
      return former < 0 ? [] : entryChanges(now, entry, earlier, former);
    }),
  };
}
