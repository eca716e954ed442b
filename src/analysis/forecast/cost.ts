import { MICROS_PER_USD } from "../../core/trial.ts";
import { kindOf } from "../../entries/entry.ts";
import { rubricsOf } from "../../grading/grader.ts";
import type { ModelCall } from "../../providers/client.ts";
import { costOf, frozenPrice, inputOf, worstCaseCost } from "../../providers/pricing/cost.ts";
import { callFor } from "../../providers/request.ts";
import { sum } from "../../stats/sum.ts";
import { gradersOf } from "../../suite/case.ts";
import { judgeCall } from "../../suite/judge-call.ts";
import type { FrozenEntry, Row, Snapshot } from "../../suite/snapshot.ts";
import { taskFor } from "../../suite/task.ts";
import { render } from "../../text/template.ts";
import { isTuned } from "../decision/tuning.ts";
import type { Observed } from "./observed.ts";

/** With no earlier run to go by, the likely cost takes a reply to use this share of the token cap. */
export const LIKELY_CAP_SHARE = 0.25;
/** Of a larger suite, this many rows, evenly spaced, stand for the rest. */
const MOST_ROWS = 5000;

export interface Spend {
  /** A trial with tools counts as two. */
  calls: number;
  likelyUsd: number;
  worstUsd: number;
}

export const totalSpend = (spends: Spend[], scale = 1): Spend => ({
  calls: Math.round(scale * sum(spends.map(({ calls }) => calls))),
  likelyUsd: scale * sum(spends.map(({ likelyUsd }) => likelyUsd)),
  worstUsd: scale * sum(spends.map(({ worstUsd }) => worstUsd)),
});

/**
 * `laterTokens` is the most input that is not known yet: earlier steps of a tool loop, or the answer to be judged.
 * `shares` are the likely parts of that and of the token cap.
 */
function spendOn(call: ModelCall, laterTokens: number, shares: { later: number; cap: number }): Spend {
  const price = frozenPrice(call.model);
  const input = inputOf(call).likely + laterTokens * shares.later;
  const likely = costOf({ input, output: call.maxOutputTokens * shares.cap }, price, false).billed;
  const worst = worstCaseCost(call, false) + costOf({ input: laterTokens, output: 0 }, price, false).billed;
  return { calls: 1, likelyUsd: likely / MICROS_PER_USD, worstUsd: worst / MICROS_PER_USD };
}

function entrySpend(snapshot: Snapshot, entry: FrozenEntry, row: Row, share: number): Spend[] {
  if (!kindOf(entry).direct) return [];
  const task = taskFor(snapshot, entry, row, 1);
  const stepTokens =
    task.maxOutputTokens + JSON.stringify([row.toolResults, task.tools.map(({ result }) => result)]).length;
  return Array.from({ length: task.tools.length > 0 ? snapshot.maxSteps : 1 }, (_, step) => {
    const spend = spendOn(callFor(entry, task), step * stepTokens, { later: share, cap: share });
    return step < 2 ? spend : { ...spend, calls: 0, likelyUsd: 0 };
  });
}

const judgeSpend = (snapshot: Snapshot, row: Row, share: number): Spend[] =>
  rubricsOf(gradersOf(snapshot, row)).map((rubric) => {
    const call = judgeCall(snapshot, row, render(rubric, row), "", 1);
    return spendOn(call, snapshot.maxOutputTokens ?? call.maxOutputTokens, { later: share, cap: LIKELY_CAP_SHARE });
  });

/** What running every case would take, for each entry and for the judge of all of them. */
export function forecastSpend(
  snapshot: Snapshot,
  rows: Row[],
  observed: Map<string, Observed>,
): { entries: Spend[]; judge: Spend } {
  function over(
    entry: FrozenEntry,
    part: "trialUsd" | "judgeUsd",
    spendOf: (row: Row, share: number) => Spend[],
  ): Spend {
    const own = isTuned(snapshot, entry) ? rows : rows.slice(snapshot.rows.tuning);
    const step = Math.ceil(own.length / MOST_ROWS);
    const sample = own.filter((_, index) => index % step === 0);
    const [seen, trials] = [observed.get(entry.id), snapshot.seeds * own.length];
    const share =
      seen && snapshot.maxOutputTokens
        ? Math.min(1, seen.outputTokensPerCall / snapshot.maxOutputTokens)
        : LIKELY_CAP_SHARE;
    const spend = totalSpend(
      sample.flatMap((row) => spendOf(row, share)),
      trials / Math.max(1, sample.length),
    );
    const likelyUsd = seen?.[part] === undefined ? spend.likelyUsd : seen[part] * trials;
    // A server that bills past the cap has no worst case but what it has shown.
    return { ...spend, likelyUsd, worstUsd: Math.max(spend.worstUsd, likelyUsd) };
  }
  const { entries } = snapshot;
  return {
    entries: entries.map((entry) => over(entry, "trialUsd", (row, share) => entrySpend(snapshot, entry, row, share))),
    judge: totalSpend(
      entries.map((entry) => over(entry, "judgeUsd", (row, share) => judgeSpend(snapshot, row, share))),
    ),
  };
}
