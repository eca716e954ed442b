import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { entriesOf, fitsLayout, ifPresent, withoutDraftSuffix } from "./layout.ts";
import { FILE_MODE, FOLDER_MODE, Privacy } from "./privacy.ts";

const fsync = promisify(fs.fsync);
const MOST_TRIES = 3;

/** Waits for the disk on another thread, since a blocked event loop would spoil the latencies of calls in flight. */
export async function flush(path: string, flags = "r+"): Promise<void> {
  const fd = ifPresent(() => fs.openSync(path, flags));
  if (fd !== undefined) await fsync(fd).finally(() => fs.closeSync(fd));
}

/** Makes its entries last. Windows and some network file systems cannot, and need not. */
export const flushFolder = (path: string): Promise<void> =>
  flush(path, "r").catch((error: NodeJS.ErrnoException) => {
    if (!["EPERM", "EISDIR", "EINVAL", "ENOTSUP"].includes(error.code ?? "")) throw error;
  });

/** The files of a directory store, by key. What it writes is private, and survives a power cut. */
export class Disk {
  readonly #privacy: Privacy;

  constructor(readonly root: string) {
    this.#privacy = new Privacy(root);
    this.#privacy.coverExisting();
  }

  path = (key: string): string => join(this.root, key);

  read = (key: string): string | undefined => ifPresent(() => fs.readFileSync(this.path(key), "utf8"));

  /** Opens a file to write, with any folders that it needs. `folders` are those whose entries may have changed. */
  open(key: string, flags: string): { fd: number; folders: string[] } {
    const folders = [resolve(dirname(this.path(key)))];
    const open = (): number => fs.openSync(this.path(key), flags, FILE_MODE);
    let fd = ifPresent(open);
    if (fd === undefined) {
      for (let last = folders[0] ?? ""; !fs.existsSync(last); folders.push(last)) last = dirname(last);
      // What lies above the store is not the store's to close.
      fs.mkdirSync(dirname(resolve(this.root)), { recursive: true });
      fs.mkdirSync(dirname(this.path(key)), { recursive: true, mode: FOLDER_MODE });
      fd = open();
    }
    return { fd, folders };
  }

  /** Call it once a file is in its place. */
  cover = (key: string): void => this.#privacy.cover(key);

  /** Writes and flushes a draft, and has `place` give it the key's path in one step. Returns whether it did. */
  async write(key: string, text: string, place: (draft: string) => boolean | Promise<boolean>): Promise<boolean> {
    for (let tries = 1; ; tries++) {
      const draft = `${key}.${randomUUID()}.tmp`;
      try {
        const { fd, folders } = this.open(draft, "wx");
        try {
          fs.writeFileSync(fd, text);
          await fsync(fd);
        } finally {
          fs.closeSync(fd);
        }
        if (!(await place(this.path(draft)))) return false;
        this.cover(key);
        await Promise.all(folders.map(flushFolder));
        return true;
      } catch (error) {
        // A `delete` beside this process clears away drafts and empty folders.
        if ((error as NodeJS.ErrnoException).code !== "ENOENT" || tries === MOST_TRIES) throw error;
      } finally {
        if (fs.existsSync(this.path(draft))) fs.rmSync(this.path(draft), { force: true });
      }
    }
  }

  /** The store's own files at any depth in a folder, drafts included. */
  *#filesIn(folder: string): Iterable<string> {
    for (const [key, entry] of entriesOf(this.root, folder)) {
      if (!fitsLayout(key, entry)) continue;
      if (entry.isFile()) yield key;
      else yield* this.#filesIn(key);
    }
  }

  /** A draft counts under the name that it was to have. */
  namesIn(folder: string): string[] {
    const nameOf = (key: string): string => withoutDraftSuffix(key.slice(folder.length + 1).split("/")[0] ?? "");
    return [...new Set([...this.#filesIn(folder)].map(nameOf))];
  }

  removeDrafts(): void {
    for (const key of this.#filesIn(""))
      if (withoutDraftSuffix(key) !== key) fs.rmSync(this.path(key), { force: true });
  }

  /** Removes a file with its drafts, or the store's own files in a folder, and then the folders that this empties. */
  async remove(key: string): Promise<void> {
    const parent = dirname(key);
    const beside = entriesOf(this.root, parent).filter(
      ([each, entry]) => entry.isFile() && withoutDraftSuffix(each) === key,
    );
    const files = [...beside.map(([each]) => each), ...this.#filesIn(key)];
    for (const file of files) fs.rmSync(this.path(file), { force: true });
    const folders = new Set(files.map((file) => dirname(file)));
    await Promise.all([...folders].map((folder) => flushFolder(this.path(folder))));
    for (const folder of folders) if (folder.includes("/")) await fs.promises.rmdir(this.path(folder)).catch(() => {});
  }
}
