import { setImmediate } from "node:timers/promises";
import type { z } from "zod";
import type { Kept } from "../core/kept.ts";
import { Spool } from "../files/spool.ts";
import { readBlob } from "./blobs.ts";
import type { Store } from "./store.ts";

interface Loan<Line> {
  lines: Line[];
  /** Call it once, when the lines are no longer needed. */
  release(): void;
}

interface OpenBlob<Line> {
  lines: Promise<Line[]>;
  spool: Spool;
  users: number;
}

/** A blob is read as one text, so they take turns. Timers run in between, or leases would lapse. */
let lastRead: Promise<unknown> = Promise.resolve();

/**
 * Makes the function that lends out blobs of one kind. Lanes that are on the same blob share one copy, in a spool that
 * has `room` characters of memory.
 */
export function blobLender<Whole extends Outline, Outline extends object>(
  schema: z.ZodType<Whole>,
  outlineOf: (line: Whole) => Outline,
  room: number,
): (store: Store, name: string | undefined) => Promise<Loan<Kept<Whole, Outline>>> {
  const open = new Map<string, OpenBlob<Kept<Whole, Outline>>>();

  function load(store: Store, name: string): OpenBlob<Kept<Whole, Outline>> {
    const spool = new Spool(room);
    const lines = lastRead.then(async () =>
      Array.from(await readBlob(store, name, schema), (line) => spool.keep(line, outlineOf)),
    );
    lastRead = Promise.allSettled([lines]).then(() => setImmediate());
    return { lines, spool, users: 0 };
  }

  return async (store, name) => {
    if (name === undefined) return { lines: [], release() {} };
    const place = store.files.locate(name);
    const blob = open.get(place) ?? load(store, name);
    open.set(place, blob);
    blob.users++;
    const release = (): void => {
      if (--blob.users > 0) return;
      open.delete(place);
      blob.spool.close();
    };
    try {
      return { lines: await blob.lines, release };
    } catch (error) {
      release();
      throw error;
    }
  };
}
