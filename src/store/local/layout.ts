import { closeSync, type Dirent, openSync, readdirSync, readSync } from "node:fs";
import { join } from "node:path";

const NAME = "[\\w-]+";
const SHARD = [NAME, "\\d+-\\d+-\\d+\\.jsonl"];

/** What lies in each of the store's folders, level by level. */
const LAYOUT: Record<string, string[][]> = {
  blobs: [["[0-9a-f]{64}\\.\\w+"]],
  calibrations: [["[0-9a-f]{64}\\.json"]],
  notices: [[NAME, `${NAME}\\.eml`]],
  plans: [[`${NAME}\\.json`]],
  records: [[NAME, "[\\w.-]+\\.json(\\.lock)?"]],
  reports: [
    [NAME, "(report\\.(json|html|md)|email\\.eml)"],
    ["_suites", NAME, "(latest\\.(json|html)|history\\.html)"],
  ],
  suites: [[`${NAME}\\.json`]],
  transcripts: [SHARD],
  verdicts: [SHARD],
};

export const FOLDERS = Object.keys(LAYOUT);

const PATHS = Object.entries(LAYOUT).flatMap(([folder, paths]) =>
  paths.map((levels) => [folder, ...levels].map((level) => new RegExp(`^${level}$`))),
);

/** A file is written as a draft beside its place, and a crash can leave that behind. */
export const withoutDraftSuffix = (key: string): string => key.replace(/\.[0-9a-f-]{36}\.tmp$/, "");

/** `--store` may name a folder that holds the user's own things too, so only what fits the layout is ever touched. */
export function fitsLayout(key: string, entry: Dirent): boolean {
  const names = withoutDraftSuffix(key).split("/");
  const fitting = PATHS.filter((levels) => names.every((name, at) => levels[at]?.test(name)));
  if (entry.isFile()) return fitting.some(({ length }) => length === names.length);
  return entry.isDirectory() && fitting.length > 0;
}

/** A user's `suites/a.json` fits the layout too, so there the first bytes tell. */
export function isUsersJson(root: string, key: string): boolean {
  if (!/^(plans|suites)\/.*\.json$/.test(key)) return false;
  const start = Buffer.from('{"version":1,');
  const head = Buffer.alloc(start.length);
  const fd = openSync(join(root, key), "r");
  readSync(fd, head);
  closeSync(fd);
  return !head.equals(start);
}

/** For `catch`: what is not there, perhaps because another process has just removed it, is no error. */
export function unlessMissing(error: unknown): undefined {
  if (!["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
}

export function ifPresent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    return unlessMissing(error);
  }
}

/** What a folder holds, with each entry's key. The root's own key is "". */
export const entriesOf = (root: string, folder: string): [key: string, entry: Dirent][] =>
  (ifPresent(() => readdirSync(join(root, folder), { withFileTypes: true })) ?? []).map((entry) => [
    folder ? `${folder}/${entry.name}` : entry.name,
    entry,
  ]);
