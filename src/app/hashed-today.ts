import { byText, hashOf } from "../core/hash.ts";
import { Spool } from "../files/spool.ts";
import { readSnapshotRows } from "../store/blobs.ts";
import type { Store } from "../store/store.ts";
import { type KeptCase, outlineOf } from "../suite/case.ts";
import { gradingHash } from "../suite/freeze/fingerprint.ts";
import type { Snapshot } from "../suite/snapshot.ts";
/** An older snapshot with the hashes that this version would give it, to tell whether `now` is the same suite. */
export async function asHashedToday(store: Store, snapshot: Snapshot, now: Snapshot): Promise<Snapshot> {
  if (snapshot.hashes.grading === now.hashes.grading) return snapshot;
  const spool = new Spool();
  const cases: KeptCase[] = [];
  for await (const [, row] of readSnapshotRows(store, snapshot))
    if (!row.variant) cases.push(spool.keep(row, outlineOf));
  cases.sort((a, b) => byText(a.outline.id, b.outline.id));
  const hashes = { ...snapshot.hashes, grading: gradingHash(snapshot, cases) };
  spool.close();
  return { ...snapshot, hashes, fingerprint: hashOf(hashes) };
}
