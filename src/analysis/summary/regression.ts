import type { EntryReport, Report } from "../../core/report.ts";
import type { Snapshot } from "../../suite/snapshot.ts";
import type { Compared } from "../decision/compare.ts";
import { capabilityRows, type RunView, servedModels } from "../decision/run-view.ts";
import { firstCapabilityRow, rowsBetween } from "../results/case-table.ts";
import { shortfall } from "../results/invalid-trials.ts";
import type { Results } from "../results/results.ts";
import { difference, rate, scoresOf } from "../results/scores.ts";

const regressionRows = (snapshot: Snapshot): number[] =>
  rowsBetween(snapshot.rows.tuning, firstCapabilityRow(snapshot));

/** Both kinds in the suite's own proportions, even if only some of the capability cases ran. */
function pooled(snapshot: Snapshot, capability: number[]): number[] {
  const { rows } = snapshot;
  const taken = Math.ceil(rows.regression * (rows.capability > 0 ? capability.length / rows.capability : 1));
  return [...regressionRows(snapshot).slice(0, taken), ...capability];
}

/** A case fails when one of its valid trials does. With no valid trial it is ungraded: neither a pass nor a failure. */
export function regressionOf(view: RunView, entry: number): EntryReport["regression"] {
  const { results } = view;
  const { snapshot, cases } = results;
  const rows = regressionRows(snapshot);
  if (rows.length === 0) return null;
  const { valid } = scoresOf(results, entry, rows);
  const failing = rows.filter((_, index) => Number(valid[index]) < 1);

  const { id, model } = results.entry(entry);
  const names = [id, model, ...servedModels(view, entry).map(([served]) => served)];
  const isBound = (row: number): boolean => {
    const { boundTo } = cases.at(row);
    return boundTo === undefined ? entry === results.incumbent : names.includes(boundTo);
  };
  const [bound, broken] = [rows.filter(isBound), failing.filter(isBound)];
  const ungraded = rows.filter((row, index) => Number.isNaN(valid[index]) && isBound(row));
  const gate = {
    cases: bound.length,
    passed: broken.length + ungraded.length === 0,
    failing: cases.list(broken),
    ungraded:
      ungraded.length > 0 ? { ...cases.list(ungraded), fix: shortfall(view.id, results, entry, ungraded).fix } : null,
  };
  return {
    cases: rows.length,
    passRate: rate(results, entry, rows),
    pooledPassRate: rate(results, entry, pooled(snapshot, capabilityRows(view, entry))),
    failing: cases.list(failing),
    gate: bound.length > 0 ? gate : null,
  };
}

/** How far pooling the regression cases with the others would have moved each challenger's gap. */
export function suiteBias(results: Results, mains: Compared[]): Report["suiteBias"] {
  if (results.snapshot.rows.regression === 0) return [];
  return mains.map(({ challenger, pair, rows }) => {
    const capabilityGap = difference(results, pair, rows).estimate;
    const pooledGap = difference(results, pair, pooled(results.snapshot, rows)).estimate;
    const bias = capabilityGap === null || pooledGap === null ? null : capabilityGap - pooledGap;
    return { challenger, capabilityGap, pooledGap, bias };
  });
}
