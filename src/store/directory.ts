import { existsSync, linkSync, renameSync } from "node:fs";
import { Disk } from "./local/disk.ts";
import { claim, recordsOn } from "./local/records.ts";
import { transcriptsOn, verdictsOn } from "./local/shards.ts";
import type { Files, Store } from "./store.ts";

const filesOn = (disk: Disk): Files => ({
  get: async (key) => disk.read(key),
  async put(key, text) {
    await disk.write(key, text, (draft) => {
      renameSync(draft, disk.path(key));
      return true;
    });
  },
  async create(key, text) {
    const path = disk.path(key);
    const created = !existsSync(path) && (await disk.write(key, text, (draft) => claim(() => linkSync(draft, path))));
    return created || disk.read(key) === text;
  },
  list: async (folder) => disk.namesIn(folder),
  remove: (key) => disk.remove(key),
  removeDrafts: async () => disk.removeDrafts(),
  locate: disk.path,
});

/** The store on a laptop. Nothing is created until something is written. */
export function directoryStore(root: string): Store {
  const disk = new Disk(root);
  return {
    files: filesOn(disk),
    records: recordsOn(disk),
    transcripts: async (shard) => transcriptsOn(disk, shard),
    verdicts: (shard) => verdictsOn(disk, shard),
    removeVerdicts: (run) => disk.remove(`verdicts/${run}`),
  };
}
