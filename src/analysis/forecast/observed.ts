import type { Usage } from "../../core/reply.ts";
import type { Verdict } from "../../core/trial.ts";
import { MICROS_PER_USD } from "../../core/trial.ts";
import { costOf, frozenPrice } from "../../providers/pricing/cost.ts";
import { sum } from "../../stats/sum.ts";
import type { FrozenEntry } from "../../suite/snapshot.ts";

/** Fewer replies than this say little of the rest. */
const FEWEST_REPLIES = 10;

/** What an entry's model took for a trial in an earlier run, on average. */
export interface Observed {
  run: string;
  outputTokensPerCall: number;
  /** At today's price. Only where the requests are the same. */
  trialUsd?: number;
  /** Only where the judge, its rubrics and its price are the same as well. */
  judgeUsd?: number;
}

const mean = (values: number[]): number => sum(values) / values.length;

export function observedIn(
  run: string,
  entry: FrozenEntry,
  verdicts: Verdict[],
  same: { requests: boolean; judge: boolean },
): Observed | undefined {
  const replied = verdicts.filter((verdict): verdict is Verdict & { usage: Usage } => verdict.usage !== null);
  if (replied.length < FEWEST_REPLIES) return undefined;
  const billed = replied.map(({ usage }) => costOf(usage, frozenPrice(entry), false).billed);
  const judged = replied.flatMap(({ judge }) => (judge ? (judge.cost?.billed ?? []) : 0));
  return {
    run,
    outputTokensPerCall: sum(replied.map(({ usage }) => usage.output)) / sum(replied.map(({ calls }) => calls)),
    trialUsd: same.requests ? mean(billed) / MICROS_PER_USD : undefined,
    judgeUsd: same.judge && judged.length > 0 ? mean(judged) / MICROS_PER_USD : undefined,
  };
}
