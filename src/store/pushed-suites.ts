import { z } from "zod";
import { NotFoundError } from "../core/errors.ts";
import type { Frozen } from "../suite/snapshot.ts";
import { Snapshot } from "../suite/snapshot.ts";
import { saveBlobs } from "./blobs.ts";
import { collections, keys, slug } from "./keys.ts";
import { readJson } from "./read-json.ts";
import type { Store } from "./store.ts";

const Pushed = z.object({ version: z.literal(1), name: z.string(), watched: z.boolean() });

/** Publishes a frozen suite under its name, for the API and the watcher. Runs keep the copy that they began with. */
export async function pushSuite(store: Store, frozen: Frozen): Promise<void> {
  const { name, watch } = frozen.snapshot;
  await saveBlobs(store, frozen);
  await store.files.put(keys.pushedSuite(name), JSON.stringify(frozen.snapshot));
  await store.records.update(collections.suites, slug(name), Pushed, () => ({
    version: 1 as const,
    name,
    watched: watch !== undefined,
  }));
}

export const watchedSuites = async (store: Store): Promise<string[]> =>
  (await store.records.list(collections.suites, Pushed)).filter(({ watched }) => watched).map(({ name }) => name);

export async function readPushed(store: Store, name: string): Promise<Snapshot> {
  const snapshot = await readJson(store, keys.pushedSuite(name), Snapshot);
  if (!snapshot) throw new NotFoundError(`No suite named "${name}" has been pushed. Run \`bakeoff push SUITE\` first.`);
  return snapshot;
}
