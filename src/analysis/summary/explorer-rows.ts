import { countOf } from "../../stats/count.ts";
import { rowCount } from "../../suite/snapshot.ts";
import { rowsBetween } from "../results/case-table.ts";
import { hasRun, type Results } from "../results/results.ts";

/** How much a case tells, from 0 to 4, and a name shared by cases that tell the same story. */
function storyOf(results: Results, contestants: number[], row: number): { weight: number; story: string } | undefined {
  const sides = contestants
    .map((entry) => results.trials(entry, [row]).filter(hasRun))
    .filter(({ length }) => length > 0);
  if (sides.length === 0) return undefined;
  const majorities = sides.map((trials) => 2 * countOf(trials, ({ status }) => status === "passed") > trials.length);
  const flawed = sides.flat().filter(({ status }) => status !== "passed");
  const critical = flawed.find(({ error }) => error?.severity === "critical");
  const example = critical ?? flawed[0];
  const split = majorities.includes(true) && majorities.includes(false);
  return {
    weight: example ? 1 + (split ? 2 : 0) + (critical ? 1 : 0) : 0,
    story: `${majorities} ${example?.cause ?? example?.error?.type} ${results.cases.at(row).slices[0]}`,
  };
}

/**
 * The rows worth reading, most telling first. Disagreements and critical errors lead, but each kind of story gets its
 * turn, so that the commonest does not crowd out the rest. Cases that everyone passes come last.
 */
export function explorerRows(results: Results, most: number): number[] {
  const { snapshot } = results;
  const contestants = results.entries(({ role }) => role !== "baseline");
  const told = new Map<string, number>();
  const ranked = rowsBetween(snapshot.rows.tuning, rowCount(snapshot)).flatMap((row) => {
    const found = storyOf(results, contestants, row);
    if (!found) return [];
    const turn = (told.get(found.story) ?? 0) + 1;
    told.set(found.story, turn);
    return turn > most ? [] : { row, priority: found.weight ** 2 / turn };
  });
  return ranked
    .sort((a, b) => b.priority - a.priority)
    .slice(0, most)
    .map(({ row }) => row);
}
