import { appendFileSync, chmodSync, type Dirent, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { entriesOf, FOLDERS, fitsLayout, ifPresent, isUsersFile } from "./layout.ts";

export const FOLDER_MODE = 0o700;
export const FILE_MODE = 0o600;

const IGNORE_FILE = ".gitignore";
const HEADER = "# bakeoff keeps cases and replies here, which do not belong in git.\n";

/** Keeps a directory store private to its owner and out of git, and leaves the user's own files as they are. */
export class Privacy {
  /** Folders that hold only the store's files, and are closed and ignored as a whole. The root is "". */
  readonly #covered = new Set<string>();

  constructor(private readonly root: string) {}

  /** For a store that an earlier version wrote, or that was copied or restored. */
  coverExisting(): void {
    const holdsStore = entriesOf(this.root, "records").some(([key]) => /^records\/(runs|suites)$/.test(key));
    if (holdsStore) this.cover("records");
  }

  /** Call it once `key` has been written. */
  cover(key: string): void {
    const names = key.split("/");
    if (names.some((_, at) => this.#covered.has(names.slice(0, at).join("/")))) return;
    try {
      this.#coverFolder("");
    } catch (error) {
      // A store that is read-only, or another user's, can still be used. What has vanished needs no cover.
      if (!["EPERM", "EACCES", "EROFS", "ENOENT"].includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
    }
  }

  #coverFolder(folder: string): void {
    const path = join(this.root, folder);
    const isClosed = this.#isMarked(folder) && (statSync(path).mode & 0o777) === FOLDER_MODE;
    if (isClosed || this.#isAllOurs(folder)) {
      if (!isClosed) this.#close(folder);
      // The root's folders are named, so that what the user adds beside them later is not hidden from git.
      this.#ignore(folder, folder ? ["*"] : [`/${IGNORE_FILE}`, ...FOLDERS.map((name) => `/${name}/`)], HEADER);
      this.#covered.add(folder);
      return;
    }
    for (const [key, entry] of entriesOf(this.root, folder)) {
      if (this.#covered.has(key) || !this.#isOurs(key, entry)) continue;
      if (entry.isFile()) {
        chmodSync(join(this.root, key), FILE_MODE);
        this.#ignore(folder, [`/${entry.name}`]);
      } else if (this.#holdsOurs(key)) this.#coverFolder(key);
    }
  }

  #isOurs = (key: string, entry: Dirent): boolean =>
    fitsLayout(key, entry) && !(entry.isFile() && isUsersFile(this.root, key));

  #holdsOurs = (folder: string): boolean =>
    entriesOf(this.root, folder).some(
      ([key, entry]) => this.#isOurs(key, entry) && (entry.isFile() || this.#holdsOurs(key)),
    );

  #isAllOurs = (folder: string): boolean =>
    entriesOf(this.root, folder).every(([key, entry]) => {
      if (entry.name === IGNORE_FILE) return this.#isMarked(folder);
      return entry.name === ".DS_Store" || (this.#isOurs(key, entry) && (entry.isFile() || this.#isAllOurs(key)));
    });

  /** The folder itself is last, so that its mode shows that the work was finished. */
  #close(folder: string): void {
    for (const [key, entry] of entriesOf(this.root, folder)) {
      if (entry.isDirectory()) this.#close(key);
      else ifPresent(() => chmodSync(join(this.root, key), FILE_MODE));
    }
    ifPresent(() => chmodSync(join(this.root, folder), FOLDER_MODE));
  }

  #ignored = (folder: string): string =>
    ifPresent(() => readFileSync(join(this.root, folder, IGNORE_FILE), "utf8")) ?? "";

  #isMarked = (folder: string): boolean => this.#ignored(folder).startsWith(HEADER);

  #ignore(folder: string, patterns: string[], header = ""): void {
    const before = this.#ignored(folder);
    const missing = patterns.filter((pattern) => !before.split("\n").includes(pattern));
    if (missing.length === 0) return;
    const start = before === "" ? header : before.endsWith("\n") ? "" : "\n";
    appendFileSync(join(this.root, folder, IGNORE_FILE), `${start}${missing.join("\n")}\n`, { mode: FILE_MODE });
  }
}
