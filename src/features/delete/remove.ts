import { DamageError, unless } from "../../core/errors.ts";
import { readLedger } from "../../pipeline/ledger.ts";
import { publishSuitePages } from "../../pipeline/publish.ts";
import type { Runner } from "../../pipeline/services.ts";
import { type Deletion, readDeletion, saveDeletion, withDeletionLock } from "../../store/deletions.ts";
import { collections, keys, REPORT_FILES, SUITE_PAGE_FILES, SUITE_PAGES, shardName, slug } from "../../store/keys.ts";
import type { Store } from "../../store/store.ts";
import { allShards } from "../../store/verdicts.ts";
import { type Choice, choose, type Wanted } from "./choose.ts";
import { type FoundRun, shardsWithFiles } from "./survey.ts";

/** From here on the run is not listed and cannot be resumed, and any later `delete` finishes with it. */
async function condemn(store: Store, { id, suite, record }: FoundRun): Promise<Omit<Deletion, "version">> {
  const ledger = await readLedger(store, id).catch(unless(DamageError));
  const attempts = Math.max(record?.attempt ?? 1, ledger?.attempt ?? 0, (await readDeletion(store, id))?.attempts ?? 0);
  const deletion = { run: id, suite, attempts, done: false };
  await saveDeletion(store, deletion);
  await store.records.remove(collections.runs, id);
  return deletion;
}

/** The watcher's state stays, since it holds the month's spending and numbers the reruns. */
async function withdraw({ files, records }: Store, name: string): Promise<void> {
  await files.remove(`notices/${slug(name)}`);
  await files.remove(keys.pushedSuite(name));
  await records.remove(collections.suites, slug(name));
}

/** The record of its looks stays: it holds no text, and deleting a run must not buy another try. */
async function removeRun(store: Store, { id, spec }: FoundRun): Promise<void> {
  const { files, records } = store;
  // The spec and the transcripts tell where the verdicts are, so they go later.
  const shards = new Set([...(spec ? allShards(spec).map(shardName) : []), ...(await shardsWithFiles(store, id))]);
  await store.removeVerdicts(id, [...shards]);
  await files.remove(`transcripts/${id}`);
  for (const name of REPORT_FILES) await files.remove(keys.report(id, name));
  for (const collection of [collections.ledger(id), collections.batches(id)]) await records.remove(collection);
  for (const collection of [collections.manifests, collections.heartbeats]) await records.remove(collection, id);
  await files.remove(keys.spec(id));
}

/** Chooses afresh, since the store may have changed while the user read the list, and removes what it chose. */
export async function remove(store: Store, runner: Runner, wanted: Wanted): Promise<Choice> {
  const deletions: Omit<Deletion, "version">[] = [];
  // Runs that are starting wait for the lock, so it covers only what they might share.
  const choice = await withDeletionLock(store, async (renew) => {
    const choice = await choose(store, runner, wanted);
    await renew();
    for (const run of choice.runs) deletions.push(await condemn(store, run));
    for (const key of choice.shared) {
      await renew();
      await store.files.remove(key);
    }
    for (const name of choice.pushed) await withdraw(store, name);
    return choice;
  });
  for (const page of choice.pages) {
    // Removed, not overwritten, since a bucket keeps old versions.
    for (const name of SUITE_PAGE_FILES) await store.files.remove(`${SUITE_PAGES}/${page.slug}/${name}`);
    if (page.suite !== null) await publishSuitePages(store, page.suite);
  }
  for (const run of choice.runs) await removeRun(store, run);
  await store.files.removeDrafts();
  for (const deletion of deletions) await saveDeletion(store, { ...deletion, done: true });
  return choice;
}
