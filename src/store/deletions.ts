import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { ConflictError } from "../core/errors.ts";
import { collections } from "./keys.ts";
import { putRecord, type Store } from "./store.ts";

/** Written before anything of a run is removed, and kept for good. It holds no text of the run's. */
const Deletion = z.object({
  version: z.literal(1),
  run: z.string(),
  /** Null if nothing that was left of the run told. */
  suite: z.string().nullable(),
  /** Step Functions refuses an execution's name for 90 days, so a new run under this id counts on from here. */
  attempts: z.int(),
  /** False until all is removed. Any later `delete` finishes the work. */
  done: z.boolean(),
});
export type Deletion = z.infer<typeof Deletion>;

/** Without it a new run could only collide with an old execution's name, which is no reason to refuse the id for good. */
const IfSound = Deletion.nullable().catch(null);

export const readDeletion = async (store: Store, run: string): Promise<Deletion | undefined> =>
  (await store.records.get(collections.deletions, run, IfSound)) ?? undefined;

export const unfinishedDeletions = async (store: Store): Promise<Deletion[]> =>
  (await store.records.list(collections.deletions, IfSound)).flatMap((each) => (each && !each.done ? [each] : []));

export const saveDeletion = (store: Store, deletion: Omit<Deletion, "version">): Promise<void> =>
  putRecord(store, collections.deletions, deletion.run, { version: 1, ...deletion });

/** The attempts that deleted runs have made under this id. Throws while one is half deleted. */
export async function attemptsBefore(store: Store, run: string): Promise<number> {
  const deletion = await readDeletion(store, run);
  if (!deletion || deletion.done) return deletion?.attempts ?? 0;
  throw new ConflictError(`Run ${run} is partly deleted. Finish that with \`bakeoff delete ${run}\`.`);
}

const LOCK_MS = 8000;
const RENEW_MS = 2000;
const POLL_MS = 200;

const FREE = { owner: "", until: 0 };
const Lock = z.object({ owner: z.string(), until: z.number() }).catch(FREE);
const isHeld = ({ until }: z.infer<typeof Lock> = FREE): boolean => until > Date.now();

/**
 * A deletion takes the lock and then reads what uses each blob. A new user stores its spec, waits here, and only then
 * saves its blobs. So either the deletion sees the spec, or the blobs are saved after it has ended.
 */
export async function waitForDeletion(store: Store): Promise<void> {
  while (isHeld(await store.records.get(collections.locks, "delete", Lock))) await sleep(POLL_MS);
}

/** `work` calls `renew` before each removal. That throws if the lock has lapsed, as it does when a laptop sleeps. */
export async function withDeletionLock<T>(store: Store, work: (renew: () => Promise<void>) => Promise<T>): Promise<T> {
  const owner = randomUUID();
  const set = async (may: (lock: z.infer<typeof Lock>) => boolean, ms: number): Promise<boolean> => {
    const lock = await store.records.update(collections.locks, "delete", Lock, (lock = FREE) =>
      may(lock) ? { owner, until: ms && Date.now() + ms } : lock,
    );
    return lock.owner === owner && isHeld(lock);
  };
  const isOurs = (lock: z.infer<typeof Lock>): boolean => lock.owner === owner && isHeld(lock);
  async function renew(): Promise<void> {
    if (!(await set(isOurs, LOCK_MS)))
      throw new ConflictError("The deletion was held up, and has stopped. Run it again.");
  }

  while (!(await set((lock) => !isHeld(lock), LOCK_MS))) await sleep(POLL_MS);
  const timer = setInterval(() => renew().catch(() => {}), RENEW_MS);
  try {
    return await work(renew);
  } finally {
    clearInterval(timer);
    await set(isOurs, 0);
  }
}
