import * as fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { z } from "zod";
import { seal, soundOnly, unseal } from "../seal.ts";
import type { Records } from "../store.ts";
import type { Disk } from "./disk.ts";
import { FOLDER_MODE } from "./privacy.ts";

/** A lock is held for one synchronous read and rename, so one this old belongs to a process that died. */
const STALE_LOCK_MS = 3000;

/** False if something is already there. */
export function claim(make: () => void): boolean {
  try {
    make();
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
    throw error;
  }
}

/**
 * proper-lockfile locks in the same way, and would save nothing: its synchronous form cannot wait, and takes twice the
 * CPU, while its other form can lose the lock when the event loop is busy. It also patches `process.emit`.
 */
async function locked<T>(path: string, action: () => T): Promise<T> {
  const lock = `${path}.lock`;
  while (!claim(() => fs.mkdirSync(lock, FOLDER_MODE))) {
    const since = fs.statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Math.abs(Date.now() - since) > STALE_LOCK_MS) fs.rmSync(lock, { recursive: true, force: true });
    await sleep(2);
  }
  try {
    return action();
  } finally {
    fs.rmdirSync(lock);
  }
}

/** An update that waits for its write. */
interface Update {
  /** From the record's text before it to the text after. */
  apply(text: string | undefined): string | undefined;
  /** Tells its caller how the last `apply` went. */
  finish(): void;
  fail(error: unknown): void;
}

/** Records as files. Updates that arrive during a write share the next, so many lanes cost no more flushes than two. */
export function recordsOn(disk: Disk): Records {
  const keyOf = (collection: string, id: string): string => `records/${collection}/${id}.json`;
  const decode = <T>(key: string, text: string | undefined, schema: z.ZodType<T>): T | undefined =>
    text === undefined ? undefined : unseal(text, key, schema, disk.path(key));
  const queues = new Map<string, Update[]>();

  /** The slow flush needs no lock. False if another process wrote meanwhile. */
  async function commit(key: string, updates: Update[]): Promise<boolean> {
    const before = disk.read(key);
    const after = updates.reduce((text, { apply }) => apply(text), before);
    if (after === undefined || after === before) return true;
    return disk.write(key, after, (draft) =>
      locked(disk.path(key), () => {
        if (disk.read(key) !== before) return false;
        fs.renameSync(draft, disk.path(key));
        return true;
      }),
    );
  }

  async function drain(key: string, queue: Update[]): Promise<void> {
    while (queue.length > 0) {
      const updates = queue.splice(0);
      try {
        if (await commit(key, updates)) for (const { finish } of updates) finish();
        else queue.unshift(...updates);
      } catch (error) {
        for (const { fail } of updates) fail(error);
      }
    }
    queues.delete(key);
  }

  function enqueue(key: string, update: Update): void {
    const queue = queues.get(key) ?? [];
    queue.push(update);
    if (queues.has(key)) return;
    queues.set(key, queue);
    void drain(key, queue);
  }

  const ids = (collection: string): string[] =>
    disk.namesIn(`records/${collection}`).map((name) => name.replace(/\.json$/, ""));

  return {
    get: async (collection, id, schema) => decode(keyOf(collection, id), disk.read(keyOf(collection, id)), schema),
    update: (collection, id, schema, change) =>
      new Promise((resolve, fail) => {
        const key = keyOf(collection, id);
        let finish: () => void;
        function apply(text: string | undefined): string | undefined {
          try {
            const value = change(decode(key, text, schema));
            finish = () => resolve(value);
            return seal(value, key);
          } catch (error) {
            finish = () => fail(error);
            return text;
          }
        }
        enqueue(key, { apply, finish: () => finish(), fail });
      }),
    ids: async (collection) => ids(collection),
    list: async (collection, schema, onDamage) =>
      ids(collection).flatMap((id) => {
        const key = keyOf(collection, id);
        const text = disk.read(key);
        if (text === undefined) return [];
        return soundOnly(
          () => unseal(text, key, schema, disk.path(key)),
          onDamage && ((damage) => onDamage(damage, id)),
        );
      }),
    remove: (collection, id) => disk.remove(id === undefined ? `records/${collection}` : keyOf(collection, id)),
  };
}
