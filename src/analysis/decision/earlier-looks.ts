import { firstCapabilityRow, rowsBetween } from "../results/case-table.ts";
import type { Results } from "../results/results.ts";
import type { Pair } from "../results/scores.ts";

/** The first cases tell, since a version that changes later voids the comparison. */
const ROWS_READ = 50;

/** The versions that answered on the two sides. A new one asks a new question. */
export function servedKey(results: Results, { challenger, against }: Pair): string {
  const first = firstCapabilityRow(results.snapshot);
  const rows = rowsBetween(first, Math.min(first + ROWS_READ, results.snapshot.looks[0]?.rows ?? first));
  const servedFor = (entry: number): string | undefined =>
    results.trials(entry, rows).find(({ served }) => served.length > 0)?.served[0];
  return JSON.stringify([servedFor(challenger), servedFor(against)]);
}

/** How often this challenger's question has been put on these cases before, with no win. */
export function earlierLooksOf(results: Results, challenger: number): number {
  const { earlierLooks } = results.entry(challenger);
  if (!earlierLooks) return 0;
  const { late, byServed, unread = 0 } = earlierLooks;
  return late + unread + (byServed[servedKey(results, { challenger, against: results.incumbent })] ?? 0);
}
