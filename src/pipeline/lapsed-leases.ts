import pMap from "p-map";
import { DamageError, unless } from "../core/errors.ts";
import { Transcript } from "../core/trial.ts";
import type { LaneAccount, Ledger, Totals } from "../store/ledger.ts";
import type { Store } from "../store/store.ts";
import { transcriptId } from "../store/transcript-id.ts";
import { chunkOf } from "../suite/snapshot.ts";
import { lostRepliesCost, meanTrialCost } from "./bills.ts";
import { editLedger, readLedger } from "./ledger.ts";
import type { Attempt, Lane } from "./state.ts";

const READS_AT_ONCE = 16;

export const accountKey = ({ entry, seed, part }: Pick<Lane, "entry" | "seed" | "part">): string =>
  `${entry}-${seed}-${part}`;
const seedOf = (key: string): number => Number(key.split("-")[1]);

type Counted = Required<Pick<Totals, "spent" | "presumed">>;

/** The lane's totals at its last stored reply, which may be later than its last write to the ledger. */
async function lastTotals(store: Store, run: string, key: string, account: LaneAccount): Promise<Counted> {
  const { entry, held, lease } = account;
  const [from, to] = (held > 0 && lease?.rows) || [0, 0];
  let { spent, presumed = 0 } = account;
  for (let chunk = chunkOf(from); from < to && chunk <= chunkOf(to - 1); chunk++) {
    const transcripts = await store.transcripts({ run, entry, seed: seedOf(key), chunk });
    const read = async (id: string): Promise<void> => {
      const totals = (await transcripts.get(id, Transcript).catch(unless(DamageError)))?.totals;
      if (!totals || totals.lease !== lease?.owner) return;
      [spent, presumed] = [Math.max(spent, totals.spent), Math.max(presumed, totals.presumed ?? 0)];
    };
    const ids = transcripts.ids().filter((id) => transcriptId.rowOf(id) >= from && transcriptId.rowOf(id) < to);
    await pMap(ids, read, { concurrency: READS_AT_ONCE }).finally(() => transcripts.close());
  }
  return { spent, presumed };
}

/** Each slot may have had a call in flight, whose reply is lost. */
function endLease(ledger: Ledger, account: LaneAccount, { spent, presumed }: Counted): void {
  const { entry, held, lease } = account;
  const stillHeld = Math.max(0, held - (spent - account.spent) - (presumed - (account.presumed ?? 0)));
  const bills = [ledger.bills[entry], ledger.bills.judge].flatMap((each) => each?.dearest ?? []);
  const likely = lostRepliesCost(lease?.slots ?? 0, Math.max(0, ...bills), meanTrialCost(ledger, entry));
  const lost = bills.length > 0 ? Math.min(stillHeld, likely) : stillHeld;
  const doubtful = (account.doubtful ?? 0) + (bills.length > 0 ? 0 : lost);
  Object.assign(account, { spent, presumed: presumed + lost, doubtful, held: 0, lease: null, lapsed: lease?.owner });
}

export const lapsedIn = (ledger: Ledger, endingBefore: number): [key: string, LaneAccount][] =>
  Object.entries(ledger.lanes).filter(([, { lease }]) => lease && lease.until < endingBefore);

/** Ends the leases of workers that are gone, counts what they were billed, and frees the rest of what they held. */
export async function endLapsedLeases(store: Store, attempt: Attempt, endingBefore: number): Promise<void> {
  for (const [key, seen] of lapsedIn(await readLedger(store, attempt.run), endingBefore)) {
    const totals = await lastTotals(store, attempt.run, key, seen);
    await editLedger(store, attempt, (ledger) => {
      const account = ledger.lanes[key];
      const isUnchanged = account?.lease?.owner === seen.lease?.owner && account?.lease?.until === seen.lease?.until;
      if (account && isUnchanged) endLease(ledger, account, totals);
    });
  }
}
