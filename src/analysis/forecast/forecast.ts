import { isChallenger, isSystem } from "../../core/entry.ts";
import { isSimulated } from "../../core/model.ts";
import type { Calibration, Finding } from "../../core/report.ts";
import type { Hashes } from "../../core/run.ts";
import type { Entry } from "../../entries/entry.ts";
import type { Recordings } from "../../entries/recordings.ts";
import { looks } from "../../stats/looks.ts";
import {
  ASSUMED_RATE_VARIANCE,
  assumedVariance,
  casesNeeded,
  type Design,
  detectableGap,
} from "../../stats/planning.ts";
import { type Row, rowCount, type Snapshot } from "../../suite/snapshot.ts";
import { usd } from "../../text/format.ts";
import { plannedTail } from "../decision/compare.ts";
import { plannedTrials } from "../decision/schedule.ts";
import { warning } from "../findings/finding.ts";
import { protocolFindings } from "../findings/protocol.ts";
import { recordingFindings } from "../findings/recordings.ts";
import { CaseTable, firstCapabilityRow, rowsBetween } from "../results/case-table.ts";
import { forecastSpend, type Spend, totalSpend } from "./cost.ts";
import { casesToDetect } from "./next-steps.ts";
import type { Observed } from "./observed.ts";

/** The gap by which early stopping is judged. */
export const CLEAR_GAP = 0.1;

/** What a run of a suite would take, and what it could show. Calls and costs are of running every case. */
export interface Forecast extends Spend {
  suite: string;
  fingerprint: string;
  hashes: Hashes;
  cases: { capability: number; regression: number; tuning: number };
  seeds: number;
  trials: number;
  /** `estimatedFrom` is the earlier run whose replies give the likely cost. Null where that is assumed. */
  entries: (Pick<Entry, "id" | "role" | "model"> & {
    system: boolean;
    simulated: boolean;
    estimatedFrom: string | null;
  } & Spend)[];
  judge: ({ model: string; simulated: boolean } & Spend) | null;
  budgetUsd: number | null;
  /** Null with no challenger. `variance` is an assumption, as is that a cluster's cases are half alike. */
  power: {
    variance: number;
    clustered: boolean;
    /** The two rates' intervals must be apart, which is planned for pass rates near 80%. */
    overlap: boolean;
    detectableGap: number | null;
    minGap: number;
    casesForMinGap: number | null;
    margin: number;
    /** To show an equal entry to be within the margin. Null with no margin. */
    casesForMargin: number | null;
  } | null;
  earlyStop: {
    enabled: boolean;
    pays: boolean;
    /** The share of the cases that a clear gap would spare. */
    saving: number;
    /** A guard must be cleared by a bound, which can keep a winner running to the end. */
    guarded: boolean;
  };
  findings: Finding[];
}

type Assumed = Omit<Design, "tail" | "margin">;

function powerOf(snapshot: Snapshot, assumed: Assumed): NonNullable<Forecast["power"]> {
  const { minGap, margin } = snapshot.decision;
  const tail = plannedTail(snapshot, snapshot.looks.at(-1)?.share ?? 1);
  return {
    variance: assumed.variance,
    clustered: assumed.clusters !== undefined,
    overlap: assumed.rateVariance !== undefined,
    detectableGap: detectableGap(snapshot.rows.capability, { ...assumed, margin: 0, tail }),
    minGap,
    casesForMinGap: casesToDetect(snapshot, minGap, { ...assumed, margin: 0 }),
    margin,
    casesForMargin: casesToDetect(snapshot, 0, { ...assumed, margin }),
  };
}

/** The share of cases after the first look that would detect a clear gap. */
function savingOf(snapshot: Snapshot, assumed: Assumed, units: number): number {
  const settles = looks(units).find((look) => {
    const needed = casesNeeded(CLEAR_GAP, { ...assumed, margin: 0, tail: plannedTail(snapshot, look.share) });
    return needed !== null && needed <= (snapshot.rows.capability * look.units) / units;
  });
  return settles ? 1 - settles.units / units : 0;
}

function overBudget({ budgetUsd }: Snapshot, { likelyUsd }: Spend): Finding[] {
  if (budgetUsd === undefined || likelyUsd <= budgetUsd) return [];
  const message = `The likely cost, ${usd(likelyUsd)}, is over the budget of ${usd(budgetUsd)}, so the run may stop with no decision. Raise \`budgetUsd\`.`;
  return [warning("low-budget", null, message)];
}

/** `rows` are the snapshot's, in its order. */
export function forecast(
  snapshot: Snapshot,
  rows: Row[],
  recorded = new Map<string, Recordings>(),
  calibration?: Calibration,
  observed = new Map<string, Observed>(),
): Forecast {
  const { entries, judge, decision } = snapshot;
  const cases = new CaseTable(snapshot);
  for (const [index, row] of rows.entries()) cases.add(index, row);
  const clustering = cases.clusteringOf(rowsBetween(firstCapabilityRow(snapshot), rowCount(snapshot)));
  const assumed = {
    variance: assumedVariance(snapshot.seeds),
    clusters: clustering && { size: clustering.size, designEffect: (1 + clustering.size) / 2 },
    rateVariance: decision.test === "overlap" ? ASSUMED_RATE_VARIANCE : undefined,
  };
  const spend = forecastSpend(snapshot, rows, observed);
  const total = totalSpend([...spend.entries, spend.judge]);
  const contest = entries.some(isChallenger);
  const saving = contest ? savingOf(snapshot, assumed, clustering?.count ?? snapshot.rows.capability) : 0;
  return {
    suite: snapshot.name,
    fingerprint: snapshot.fingerprint,
    hashes: snapshot.hashes,
    cases: { ...snapshot.rows, tuning: snapshot.rows.tuning / (snapshot.variants?.length ?? 1) },
    seeds: snapshot.seeds,
    trials: plannedTrials(snapshot),
    ...total,
    entries: entries.map((entry, index) => ({
      id: entry.id,
      role: entry.role,
      model: entry.model,
      system: isSystem(entry),
      simulated: isSimulated(entry.model),
      estimatedFrom: observed.get(entry.id)?.run ?? null,
      ...totalSpend(spend.entries.slice(index, index + 1)),
    })),
    judge: judge ? { model: judge.model, simulated: isSimulated(judge.model), ...spend.judge } : null,
    budgetUsd: snapshot.budgetUsd ?? null,
    power: contest ? powerOf(snapshot, assumed) : null,
    earlyStop: {
      enabled: decision.earlyStop,
      pays: saving >= 0.45 && total.calls > 0,
      saving,
      guarded: decision.guardSlices.length > 0 || cases.canBeCritical,
    },
    findings: [
      ...recordingFindings(snapshot, rows, recorded),
      ...overBudget(snapshot, total),
      ...protocolFindings(snapshot, cases, calibration),
    ],
  };
}
