import { z } from "zod";
import { type DamageError, NotFoundError } from "../core/errors.ts";
import type { Frozen } from "../suite/snapshot.ts";
import { Snapshot } from "../suite/snapshot.ts";
import { saveBlobs } from "./blobs.ts";
import { waitForDeletion } from "./deletions.ts";
import { collections, keys, slug } from "./keys.ts";
import { readJson } from "./read-json.ts";
import { seal } from "./seal.ts";
import { putRecord, type Store } from "./store.ts";

const Pushed = z.object({ version: z.literal(1), name: z.string(), watched: z.boolean() });

/** Publishes a frozen suite under its name, for the API and the watcher. Runs keep the copy that they began with. */
export async function pushSuite(store: Store, frozen: Frozen): Promise<void> {
  const { name, watch } = frozen.snapshot;
  const key = keys.pushedSuite(name);
  await saveBlobs(store, frozen);
  await store.files.put(key, seal(frozen.snapshot, key));
  // A deletion that began before the suite was there may have taken its blobs for unused.
  await waitForDeletion(store);
  await saveBlobs(store, frozen);
  await putRecord(store, collections.suites, slug(name), { version: 1, name, watched: watch !== undefined });
}

export async function watchedSuites(
  store: Store,
  onDamage: (damage: DamageError, id: string) => void,
): Promise<string[]> {
  const pushed = await store.records.list(collections.suites, Pushed, onDamage);
  return pushed.filter(({ watched }) => watched).map(({ name }) => name);
}

export async function readPushed(store: Store, name: string): Promise<Snapshot> {
  const snapshot = await readJson(store, keys.pushedSuite(name), Snapshot);
  if (!snapshot) throw new NotFoundError(`No suite named "${name}" has been pushed. Run \`bakeoff push SUITE\` first.`);
  return snapshot;
}
