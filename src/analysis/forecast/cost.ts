import { MICROS_PER_USD } from "../../core/trial.ts";
import { kindOf } from "../../entries/entry.ts";
import { rubricsOf } from "../../grading/grader.ts";
import type { ModelCall } from "../../providers/client.ts";
import { costOf, frozenPrice, inputOf, worstCaseCost } from "../../providers/pricing/cost.ts";
import { callFor } from "../../providers/request.ts";
import { sum } from "../../stats/sum.ts";
import { gradersOf } from "../../suite/case.ts";
import { judgeCall } from "../../suite/judge-call.ts";
import type { FrozenEntry, KeptRow, Row, Snapshot } from "../../suite/snapshot.ts";
import { taskFor } from "../../suite/task.ts";
import { render } from "../../text/template.ts";
import { isTuned } from "../decision/tuning.ts";

/** The likely cost takes a reply to use this share of the token cap. */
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

/** `laterTokens` is the most input that is not known yet: earlier steps of a tool loop, or the answer to be judged. */
function spendOn(call: ModelCall, laterTokens: number): Spend {
  const price = frozenPrice(call.model);
  const input = inputOf(call).likely + laterTokens * LIKELY_CAP_SHARE;
  const likely = costOf({ input, output: call.maxOutputTokens * LIKELY_CAP_SHARE }, price, false).billed;
  const worst = worstCaseCost(call, false) + costOf({ input: laterTokens, output: 0 }, price, false).billed;
  return { calls: 1, likelyUsd: likely / MICROS_PER_USD, worstUsd: worst / MICROS_PER_USD };
}

function entrySpend(snapshot: Snapshot, entry: FrozenEntry, row: Row): Spend[] {
  if (!kindOf(entry).direct) return [];
  const task = taskFor(snapshot, entry, row, 1);
  const stepTokens =
    task.maxOutputTokens + JSON.stringify([row.toolResults, task.tools.map(({ result }) => result)]).length;
  return Array.from({ length: task.tools.length > 0 ? snapshot.maxSteps : 1 }, (_, step) => {
    const spend = spendOn(callFor(entry, task), step * stepTokens);
    return step < 2 ? spend : { ...spend, calls: 0, likelyUsd: 0 };
  });
}

const judgeSpend = (snapshot: Snapshot, row: Row): Spend[] =>
  rubricsOf(gradersOf(snapshot, row)).map((rubric) => {
    const call = judgeCall(snapshot, row, render(rubric, row), "", 1);
    return spendOn(call, snapshot.maxOutputTokens ?? call.maxOutputTokens);
  });

/** What running every case would take, for each entry and for the judge of all of them. */
export function forecastSpend(snapshot: Snapshot, rows: KeptRow[]): { entries: Spend[]; judge: Spend } {
  const over = (entry: FrozenEntry, spendOf: (row: Row) => Spend[]): Spend => {
    const own = isTuned(snapshot, entry) ? rows : rows.slice(snapshot.rows.tuning);
    const step = Math.ceil(own.length / MOST_ROWS);
    const sample = own.filter((_, index) => index % step === 0);
    return totalSpend(
      sample.flatMap((row) => spendOf(row.whole())),
      (snapshot.seeds * own.length) / Math.max(1, sample.length),
    );
  };
  return {
    entries: snapshot.entries.map((entry) => over(entry, (row) => entrySpend(snapshot, entry, row))),
    judge: totalSpend(snapshot.entries.map((entry) => over(entry, (row) => judgeSpend(snapshot, row)))),
  };
}
