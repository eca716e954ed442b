import pMap from "p-map";
import { z } from "zod";
import { DamageError, unless } from "../../core/errors.ts";
import { RunId } from "../../core/ids.ts";
import { tryJson } from "../../core/json.ts";
import { Run } from "../../core/run.ts";
import { Transcript, Verdict } from "../../core/trial.ts";
import { type Deletion, unfinishedDeletions } from "../../store/deletions.ts";
import { collections, keys, REPORT_FILES, SUITE_PAGES } from "../../store/keys.ts";
import { RunSpec } from "../../store/run-spec.ts";
import { soundOnly, unseal } from "../../store/seal.ts";
import type { Store } from "../../store/store.ts";
import { Snapshot } from "../../suite/snapshot.ts";

const AT_ONCE = 16;

/** A run's spec or a pushed suite. Blobs and calibrations, which they share, are named in them by their hashes. */
export interface HashUser {
  suite: string | null;
  hashes: Set<string>;
  /** Set if it may name more than can be read. */
  damage: DamageError | undefined;
}

/** Whatever the store has under one run's id. */
export interface FoundRun extends HashUser {
  id: string;
  record: Run | undefined;
  spec: RunSpec | undefined;
  createdAt: string | null;
  /** Its record and its spec are both gone, so nothing can open it. */
  isLeftover: boolean;
  /** A deletion of it was cut short. */
  unfinished: Deletion | undefined;
}

export interface Survey {
  runs: FoundRun[];
  /** By slug. */
  pushed: Map<string, HashUser>;
  /** The keys of blobs and calibrations. */
  shared: string[];
  /** The slugs of suites that have pages. */
  pages: string[];
}

export const hashesIn = (text: string): string[] => text.match(/[0-9a-f]{64}/g) ?? [];

/** The names of the shards that have files. */
export async function shardsWithFiles(store: Store, run: string): Promise<string[]> {
  const names = await Promise.all(["transcripts", "verdicts"].map((folder) => store.files.list(`${folder}/${run}`)));
  return names.flat().flatMap((name) => /^\d+-\d+-\d+(?=$|\.jsonl$)/.exec(name) ?? []);
}

/** A name alone could be that of a user's file, so this asks for one sound transcript or verdict. */
export async function hasTrials(store: Store, run: string): Promise<boolean> {
  for (const name of new Set(await shardsWithFiles(store, run))) {
    const [entry = 0, seed = 0, chunk = 0] = name.split("-").map(Number);
    const shard = { run, entry, seed, chunk };
    if ((await store.verdicts(shard).all(Verdict, () => {})).length > 0) return true;
    const transcripts = await store.transcripts(shard);
    try {
      for (const id of transcripts.ids())
        if (await transcripts.get(id, Transcript).catch(unless(DamageError))) return true;
    } finally {
      transcripts.close();
    }
  }
  return false;
}

const ReportHead = z.object({ run: RunId, suite: z.string(), createdAt: z.string(), fingerprint: z.string() });

const readReportHead = async (store: Store, key: string): Promise<z.infer<typeof ReportHead> | undefined> =>
  ReportHead.safeParse(tryJson((await store.files.get(key)) ?? "")?.value).data;

async function readUser<T>(
  store: Store,
  key: string,
  schema: z.ZodType<T>,
): Promise<Omit<HashUser, "suite"> & { value: T | undefined }> {
  const text = await store.files.get(key);
  let damage: DamageError | undefined;
  const read = (): T | undefined =>
    text === undefined ? undefined : unseal(text, key, schema, store.files.locate(key));
  const [value] = soundOnly(read, (found) => (damage = found));
  return { value, damage, hashes: new Set(hashesIn(text ?? "")) };
}

/** Whether all that is left of a report is drafts or old versions. */
async function hasOnlyRemnants(store: Store, id: string): Promise<boolean> {
  const names = await store.files.list(`reports/${id}`);
  const ours = REPORT_FILES.filter((name) => names.includes(name));
  const texts = await Promise.all(ours.map((name) => store.files.get(keys.report(id, name))));
  return ours.length > 0 && texts.every((text) => text === undefined);
}

/** Undefined if the files under this name may be the user's own. `isKnown` is for an id that only a run can have left. */
async function findRun(
  store: Store,
  id: string,
  isKnown: boolean,
  unfinished?: Deletion,
): Promise<FoundRun | undefined> {
  // Null if it is damaged.
  const record = await store.records
    .get(collections.runs, id, Run)
    .catch((error) => unless(DamageError)(error) ?? null);
  const { value: spec, damage, hashes } = await readUser(store, keys.spec(id), RunSpec);
  const report = record ? undefined : await readReportHead(store, keys.report(id, "report.json"));
  const isRun = isKnown || record !== undefined || spec || report?.run === id;
  if (!isRun && !(await hasTrials(store, id)) && !(await hasOnlyRemnants(store, id))) return undefined;
  return {
    id,
    record: record ?? undefined,
    spec,
    damage,
    hashes,
    suite: record?.suite ?? spec?.snapshot.name ?? report?.suite ?? unfinished?.suite ?? null,
    createdAt: record?.createdAt ?? report?.createdAt ?? null,
    isLeftover: record === undefined && !spec && !damage,
    unfinished,
  };
}

/** What is in the store. A run's spec is the first thing that it writes and is read last, so a new run is never a leftover. */
export async function survey(store: Store): Promise<Survey> {
  const { files, records } = store;
  const keysIn = async (folder: string): Promise<string[]> =>
    (await files.list(folder)).map((name) => `${folder}/${name}`);
  const shared = [...(await keysIn("blobs")), ...(await keysIn("calibrations"))].filter(
    (key) => hashesIn(key).length > 0,
  );

  const pages = await files.list(SUITE_PAGES);
  const latest = await pMap(pages, (slug) => readReportHead(store, `${SUITE_PAGES}/${slug}/latest.json`), {
    concurrency: AT_ONCE,
  });
  const unfinished = new Map((await unfinishedDeletions(store)).map((deletion) => [deletion.run, deletion]));
  const recorded = await Promise.all(
    [collections.runs, collections.manifests, collections.heartbeats].map(records.ids),
  );
  const known = new Set([...recorded.flat(), ...unfinished.keys(), ...latest.flatMap((head) => head?.run ?? [])]);
  const named = await Promise.all(["transcripts", "verdicts", "reports", "plans"].map(files.list));
  const ids = [...new Set([...known, ...named.flat().map(withoutExtension)])].filter(
    (id) => RunId.safeParse(id).success,
  );
  const runs = await pMap(ids, (id) => findRun(store, id, known.has(id), unfinished.get(id)), { concurrency: AT_ONCE });

  const pushed = new Map<string, HashUser>();
  const listed = await records.ids(collections.suites);
  for (const slug of new Set([...listed, ...(await files.list("suites")).map(withoutExtension)])) {
    const { value, ...user } = await readUser(store, `suites/${slug}.json`, Snapshot);
    if (value || listed.includes(slug)) pushed.set(slug, { ...user, suite: value?.name ?? null });
  }
  return { runs: runs.flatMap((run) => run ?? []), pushed, shared, pages };
}

const withoutExtension = (name: string): string => name.replace(/\.json$/, "");
