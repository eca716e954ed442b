import type { z } from "zod";
import { shardPath } from "../keys.ts";
import { type OnDamage, seal, soundOnly, unseal } from "../seal.ts";
import { AnyObject, type Shard, type Transcripts, type Verdicts } from "../store.ts";
import type { Disk } from "./disk.ts";
import { Journal, type Place } from "./journal.ts";

/** Each line is `["ID",TRANSCRIPT]`, so a shard is indexed without parsing it. A garbled line gets a garbled id. */
export function transcriptsOn(disk: Disk, shard: Shard): Transcripts {
  const key = `transcripts/${shardPath(shard)}.jsonl`;
  const places = new Map<string, Place>();
  const journal = new Journal(disk, key, (line, place) => {
    const id = line.toString("latin1", 2, Math.min(line.indexOf('"', 2), 200));
    if (!places.has(id)) places.set(id, place);
  });
  journal.catchUp();
  const headOf = (id: string): string => `["${id}",`;

  async function get<T>(id: string, schema = AnyObject as z.ZodType<T>): Promise<T | undefined> {
    const place = places.get(id);
    if (!place) return undefined;
    const text = journal.read(place.offset, place.length).toString().slice(headOf(id).length, -1);
    return unseal(text, key + id, schema, journal.locate(place));
  }

  return {
    ids: () => [...places.keys()],
    get,
    add: async (id, value) =>
      journal.append(`${headOf(id)}${seal(value, key + id)}]`, () => places.has(id)) ? value : get(id),
    async discard(id) {
      const place = places.get(id);
      places.delete(id);
      if (place) await journal.blank([place]);
    },
    locate: () => disk.path(key),
    close: () => journal.close(),
  };
}

export function verdictsOn(disk: Disk, shard: Shard): Verdicts {
  const key = `verdicts/${shardPath(shard)}.jsonl`;
  const writer = new Journal(disk, key);

  /** Passes each line's verdict to `visit`, or undefined if it is damaged. */
  function scan<T>(
    schema: z.ZodType<T>,
    onDamage: OnDamage | undefined,
    visit: (verdict: T | undefined, place: Place) => void,
  ): void {
    const reader = new Journal(disk, key, (line, place) => {
      const [verdict] = soundOnly(() => unseal(line.toString(), key, schema, reader.locate(place)), onDamage);
      visit(verdict, place);
    });
    try {
      reader.catchUp();
    } finally {
      reader.close();
    }
  }

  return {
    async all(schema, onDamage) {
      const byRow = new Map<number, z.infer<typeof schema>>();
      scan(schema, onDamage, (verdict) => verdict && byRow.set(verdict.row, verdict));
      return [...byRow.values()];
    },
    put: async (verdict) => void writer.append(seal(verdict, key)),
    async discard(schema, rows) {
      const places: Place[] = [];
      scan(
        schema,
        () => {},
        (verdict, place) => (!verdict || rows.includes(verdict.row)) && places.push(place),
      );
      await writer.blank(places);
    },
    locate: () => disk.path(key),
    close: () => writer.close(),
  };
}
