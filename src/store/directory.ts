import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { writeAtomically } from "../files/atomic-write.ts";
import { Journal } from "./journal.ts";
import { shardPath } from "./keys.ts";
import type { Files, Records, Store, Transcripts, Verdicts } from "./store.ts";

/** A lock is held for one synchronous read and write, so one this old belongs to a process that died. */
const STALE_LOCK_MS = 3000;

const read = (path: string): string | undefined => (fs.existsSync(path) ? fs.readFileSync(path, "utf8") : undefined);

/** False if something is already there. */
function claim(make: () => void): boolean {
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
  fs.mkdirSync(dirname(path), { recursive: true });
  while (!claim(() => fs.mkdirSync(lock))) {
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

const files = (root: string): Files => ({
  get: async (key) => read(join(root, key)),
  put: async (key, text) => writeAtomically([{ path: join(root, key), text }]),
  async create(key, text) {
    const path = join(root, key);
    const created = !fs.existsSync(path) && claim(() => writeAtomically([{ path, text, isNew: true }]));
    return created || read(path) === text;
  },
  locate: (key) => join(root, key),
});

function records(root: string): Records {
  const pathOf = (collection: string, id: string): string => join(root, collection, `${id}.json`);
  const get: Records["get"] = async (collection, id, schema) => {
    const text = read(pathOf(collection, id));
    return text === undefined ? undefined : schema.parse(JSON.parse(text));
  };
  return {
    get,
    update(collection, id, schema, change) {
      const path = pathOf(collection, id);
      return locked(path, () => {
        const before = read(path);
        const value = change(before === undefined ? undefined : schema.parse(JSON.parse(before)));
        const after = JSON.stringify(value);
        if (after !== before) writeAtomically([{ path, text: after }]);
        return value;
      });
    },
    async list(collection, schema) {
      const folder = join(root, collection);
      const names = fs.existsSync(folder) ? fs.readdirSync(folder).filter((name) => name.endsWith(".json")) : [];
      return names.map((name) => schema.parse(JSON.parse(fs.readFileSync(join(folder, name), "utf8"))));
    },
  };
}

/** Each line is `["ID",TRANSCRIPT]`, so a shard is indexed without parsing it. */
function transcripts(path: string): Transcripts {
  const places = new Map<string, { offset: number; length: number }>();
  const journal = new Journal(path, (line, offset) => {
    const id = line.toString("latin1", 2, line.indexOf('"', 2));
    if (!places.has(id)) places.set(id, { offset, length: line.length });
  });
  journal.catchUp();
  const get = async (id: string): Promise<unknown> => {
    const place = places.get(id);
    return place && JSON.parse(journal.read(place.offset, place.length).toString())[1];
  };
  return {
    ids: () => [...places.keys()],
    get,
    add: async (id, value) => (journal.append(JSON.stringify([id, value]), () => places.has(id)) ? value : get(id)),
    close: () => journal.close(),
  };
}

function verdicts(path: string): Verdicts {
  const writer = new Journal(path);
  return {
    async all() {
      const byRow = new Map<number, unknown>();
      const reader = new Journal(path, (line) => {
        const verdict = JSON.parse(line.toString());
        byRow.set(verdict.row, verdict);
      });
      reader.catchUp();
      reader.close();
      return [...byRow.values()];
    },
    put: async (verdict) => void writer.append(JSON.stringify(verdict)),
    close: () => writer.close(),
  };
}

/** The store on a laptop. Nothing is created until something is written. */
export const directoryStore = (root: string): Store => ({
  files: files(root),
  records: records(join(root, "records")),
  transcripts: async (shard) => transcripts(join(root, "transcripts", `${shardPath(shard)}.jsonl`)),
  verdicts: (shard) => verdicts(join(root, "verdicts", `${shardPath(shard)}.jsonl`)),
});
