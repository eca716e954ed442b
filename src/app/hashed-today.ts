import { byText, hashOf } from "../core/hash.ts";
import { readSnapshotRows } from "../store/blobs.ts";
import type { Store } from "../store/store.ts";
import type { Case } from "../suite/case.ts";
import { gradingHash } from "../suite/freeze/fingerprint.ts";
import type { Snapshot } from "../suite/snapshot.ts";
/** An older snapshot with the hashes that this version would give it, to tell whether `now` is the same suite. */
export async function asHashedToday(store: Store, snapshot: Snapshot, now: Snapshot): Promise<Snapshot> {
  if (snapshot.hashes.grading === now.hashes.grading) return snapshot;
  const cases: Case[] = [];
  for await (const [, row] of readSnapshotRows(store, snapshot)) if (!row.variant) cases.push(row);
  const hashes = {
    ...snapshot.hashes,
    grading: gradingHash(
      snapshot,
      cases.sort((a, b) => byText(a.id, b.id)),
    ),
  };
  return { ...snapshot, hashes, fingerprint: hashOf(hashes) };
}
