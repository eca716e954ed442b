import { isSimulated } from "../../core/model.ts";
import type { Calibration, Report } from "../../core/report.ts";
import type { Spending } from "../../core/spending.ts";
import { countOf } from "../../stats/count.ts";
import type { RunSpec } from "../../store/run-spec.ts";
import { isCalled, rowCount } from "../../suite/snapshot.ts";
import { capabilityRows, type RunView, servedJudges } from "../decision/run-view.ts";
import { firstCapabilityRow, rowsBetween } from "../results/case-table.ts";
import { dollars, meanOf, totalOf } from "../results/figures.ts";
import { hasRun } from "../results/results.ts";

/** Null if any of them is. */
const added = (values: (number | null)[]): number | null =>
  values.reduce((sum, value) => (sum === null || value === null ? null : sum + value), 0);

export function methodOf(
  view: RunView,
  spec: RunSpec,
  calibration: Calibration | null,
  spending?: Spending,
): Report["method"] {
  const { results } = view;
  const { snapshot, cases } = results;
  const { judge, rows: kinds } = snapshot;
  const rows = rowsBetween(0, rowCount(snapshot));
  // A tuning case has a row for each variant, and counts once.
  const distinct = rows.filter((row) => !cases.at(row).variant).map((row) => cases.at(row));
  // What an earlier run paid for is not this run's cost. A regrade pays the judge again; a late entry does not.
  const called = results.entries(isCalled);
  const judged = results.entries((entry) => !entry.replay || spec.origin.kind !== "add");
  const judgeCost = added(judged.map((entry) => totalOf(results, "judgeBilled", entry, rows)));
  return {
    seeds: snapshot.seeds,
    maxOutputTokens: snapshot.maxOutputTokens ?? null,
    batch: spec.batch,
    cases: {
      capability: kinds.capability,
      regression: kinds.regression,
      tuning: distinct.length - kinds.capability - kinds.regression,
      untagged: countOf(distinct, ({ tagged }) => !tagged),
      modelLabelled: countOf(distinct, ({ modelLabelled }) => modelLabelled),
    },
    clusters: cases.clusteringOf(rows.slice(firstCapabilityRow(snapshot)))?.count ?? null,
    tools: snapshot.tools.map(({ name }) => name),
    judge: judge
      ? {
          provider: judge.provider,
          model: judge.model,
          simulated: isSimulated(judge.model),
          served: servedJudges(view),
          costUsd: dollars(judgeCost),
          calibration,
        }
      : null,
    budgetUsd: spending?.budgetUsd || (snapshot.budgetUsd ?? null),
    presumedUsd: spending?.presumedUsd,
    costUsd: dollars(added([judgeCost, ...called.map((entry) => totalOf(results, "billed", entry, rows))])),
  };
}

/** What the trials that early stopping spared would have taken, at each entry's own rates. */
export function savingsOf(view: RunView): Report["earlyStop"] {
  const { results, schedule } = view;
  const { snapshot } = results;
  if (!snapshot.decision.earlyStop || !schedule.complete) return null;
  const all = rowsBetween(firstCapabilityRow(snapshot), rowCount(snapshot));
  const saved = results.entries(isCalled).map((entry) => {
    const ran = capabilityRows(view, entry);
    const trials = countOf(results.trials(entry, all.slice(ran.length)), (trial) => !hasRun(trial));
    const each = added([meanOf(results, "billed", entry, ran), meanOf(results, "judgeBilled", entry, ran)]);
    return { calls: trials * (meanOf(results, "calls", entry, ran) ?? 1), micros: trials && each && trials * each };
  });
  return {
    look: Math.max(...schedule.looks) + 1,
    looks: snapshot.looks.length,
    callsSaved: Math.round(saved.reduce((sum, { calls }) => sum + calls, 0)),
    usdSaved: dollars(added(saved.map(({ micros }) => micros))),
  };
}
