import pMap from "p-map";
import { Transcript } from "../core/trial.ts";
import { pricedAt } from "../providers/pricing/cost.ts";
import { sum } from "../stats/sum.ts";
import type { Ledger } from "../store/ledger.ts";
import type { RunSpec } from "../store/run-spec.ts";
import type { Store } from "../store/store.ts";
import { transcriptId } from "../store/transcript-id.ts";
import { allShards } from "../store/verdicts.ts";
import { entryAt } from "../suite/snapshot.ts";
import { addBills } from "./bills.ts";
import { accountKey, endLapsedLeases } from "./lapsed-leases.ts";
import { billedOf, editLedger } from "./ledger.ts";
import type { Attempt } from "./state.ts";

/** Counts the calls made since `createdAt` again, at the spec's prices: for a price that was mistyped, or a lost ledger. */
export async function recountLedger(store: Store, attempt: Attempt, spec: RunSpec, createdAt: string): Promise<void> {
  const { snapshot } = spec;
  const billed = new Map<string, number>();
  const bills: Ledger["bills"] = {};
  for (const shard of allShards(spec)) {
    const transcripts = await store.transcripts(shard);
    const key = accountKey({ ...shard, part: 0 });
    const count = async (id: string): Promise<void> => {
      const isJudge = transcriptId.isJudge(id);
      const model = isJudge ? snapshot.judge : entryAt(snapshot, shard.entry);
      const stored = await transcripts.get(id, Transcript);
      const cost = stored?.request && stored.at >= createdAt && pricedAt(stored, model).cost;
      if (!cost) return;
      billed.set(key, (billed.get(key) ?? 0) + Math.ceil(cost.billed));
      addBills(bills, isJudge ? "judge" : shard.entry, { dearest: Math.ceil(cost.billed) });
    };
    await pMap(transcripts.ids(), count, { concurrency: 16 }).finally(() => transcripts.close());
  }
  await endLapsedLeases(store, attempt, Infinity);
  await editLedger(store, attempt, (ledger) => {
    const [before, now] = [billedOf(ledger), sum([...billed.values()])];
    const scaled = (micros: number): number => (before ? Math.ceil((micros * now) / before) : micros);
    for (const key of billed.keys())
      ledger.lanes[key] ??= { entry: Number.parseInt(key, 10), spent: 0, held: 0, done: 0, lease: null };
    for (const [key, account] of Object.entries(ledger.lanes)) {
      const { presumed = 0, doubtful = 0 } = account;
      Object.assign(account, { spent: billed.get(key) ?? 0, presumed: scaled(presumed), doubtful: scaled(doubtful) });
    }
    Object.assign(ledger, { spentOnBatches: 0, presumedOnBatches: scaled(ledger.presumedOnBatches) });
    for (const [caller, { dearest }] of Object.entries(bills))
      ledger.bills[caller] = { ...ledger.bills[caller], dearest };
  });
}
