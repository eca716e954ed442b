import { isSystem } from "../../core/entry.ts";
import { isSimulated } from "../../core/model.ts";
import type { EntryReport } from "../../core/report.ts";
import { kindOf } from "../../entries/entry.ts";
import { pinOf } from "../../providers/model-ids.ts";
import { countOf } from "../../stats/count.ts";
import { sum } from "../../stats/sum.ts";
import { rowCount } from "../../suite/snapshot.ts";
import { capabilityRows, type RunView, servedModels, sharedRows } from "../decision/run-view.ts";
import type { Standing } from "../decision/standing.ts";
import { rowsBetween } from "../results/case-table.ts";
import { costRatio, dollars, latencyOf, meanOf, totalOf } from "../results/figures.ts";
import type { Results, Trial } from "../results/results.ts";
import { metricOf, rate, scoresOf } from "../results/scores.ts";
import { failureMap } from "./failure-map.ts";
import { regressionOf } from "./regression.ts";

const STATUS_AFTER = { success: "qualifies", "ruled-out": "ruled-out", futility: "open" };

/** Of the cases whose seeds were all graded. */
function seedAgreement(results: Results, entry: number, rows: number[]): number | null {
  const { worst, best } = scoresOf(results, entry, rows);
  const graded = [...worst].filter((score, index) => score === best[index]);
  if (results.snapshot.seeds < 2 || graded.length === 0) return null;
  return countOf(graded, (score) => score === 0 || score === 1) / graded.length;
}

function tuningReport({ results, schedule }: RunView, entry: number): EntryReport["tuning"] {
  const { variants } = results.snapshot;
  const tuning = schedule.tunings[entry];
  if (!variants) return null;
  return {
    chosen: variants[tuning?.chosen ?? -1]?.id ?? null,
    rates: tuning ? variants.map(({ id }, variant) => ({ variant: id, score: tuning.scores[variant] ?? null })) : [],
  };
}

export function entryReport(view: RunView, index: number, late: boolean, standing?: Standing): EntryReport {
  const { results, schedule } = view;
  const { snapshot, incumbent } = results;
  const entry = results.entry(index);
  const kind = kindOf(entry);
  const { api, params } = kind.describe(entry, snapshot.maxOutputTokens ?? 0);
  const rows = capabilityRows(view, index);
  const trials = results.trials(index, rows);
  const replies = trials.filter((trial) => trial.replied);
  const shareOfReplies = (fits: (trial: Trial) => unknown): number | null =>
    replies.length > 0 ? countOf(replies, fits) / replies.length : null;
  const having = (status: Trial["status"]): number => countOf(trials, (trial) => trial.status === status);
  const total = (name: "billed" | "uncached"): number | null =>
    !kind.paid && !entry.price ? null : dollars(totalOf(results, name, index, rowsBetween(0, rowCount(snapshot))));
  const perTrial = dollars(meanOf(results, "billed", index, rows));
  const ratio = costRatio(results, index, incumbent, sharedRows(view, index, incumbent));
  const served = servedModels(view, index);
  // A stop that a later look or a harness fault overturned is not reported as one.
  const stop = schedule.stops.get(index);
  return {
    id: entry.id,
    role: entry.role,
    provider: entry.provider,
    model: entry.model,
    api,
    hash: entry.hash,
    system: isSystem(entry),
    simulated: isSimulated(entry.model) || served.some(([model]) => isSimulated(model)),
    late,
    pin: pinOf(entry),
    served: served.map(([model, trials]) => ({ model, trials })),
    params,
    price: entry.price ?? null,
    cases: rows.length,
    passRate: rate(results, index, rows),
    severityScore:
      snapshot.decision.metric === "severity" ? rate(results, index, rows, metricOf(snapshot.decision)) : null,
    trials: { passed: having("passed"), failed: having("failed"), invalid: having("invalid") },
    costUsd: total("billed"),
    uncachedCostUsd: total("uncached"),
    costPerCaseUsd: perTrial,
    costPerPassUsd: perTrial !== null && having("passed") > 0 ? (perTrial * replies.length) / having("passed") : null,
    costRatio: Number.isFinite(ratio) ? ratio : null,
    tokens: {
      input: meanOf(results, "inputTokens", index, rows),
      output: meanOf(results, "outputTokens", index, rows),
      reasoning: meanOf(results, "reasoningTokens", index, rows),
    },
    toolCallsPerTrial: kind.prompted ? meanOf(results, "toolCalls", index, rows) : null,
    retries: sum(results.figures("retries", index, rows).map((retries) => retries || 0)),
    latencyMs: latencyOf(results, index, rows),
    escalationRate: snapshot.escalation ? shareOfReplies((trial) => trial.escalated) : null,
    truncationRate: shareOfReplies((trial) => trial.stop === "truncated" || trial.stop === "cut-off"),
    refusalRate: shareOfReplies((trial) => trial.stop === "refused"),
    seedAgreement: seedAgreement(results, index, rows),
    ...failureMap(results, index, rows),
    regression: regressionOf(view, index),
    tuning: tuningReport(view, index),
    standing: standing ? { status: standing.status, reason: standing.reason } : null,
    stoppedEarly:
      stop && STATUS_AFTER[stop] === standing?.status && rows.length < snapshot.rows.capability ? stop : null,
  };
}
