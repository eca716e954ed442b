import { closeSync, type Dirent, existsSync, openSync, readdirSync, readSync } from "node:fs";
import { join } from "node:path";
import { collections } from "../keys.ts";

const NAME = "[\\w-]+";
/** No date fits it. */
const SHARD = [NAME, "(0|[1-9]\\d?)-[1-9]\\d?-(0|[1-9]\\d*)\\.jsonl"];
const COLLECTION = Object.values(collections)
  .map((each) => (typeof each === "string" ? each : each(NAME)))
  .join("|");

/** What lies in each of the store's folders, level by level. */
const LAYOUT: Record<string, string[][]> = {
  blobs: [["[0-9a-f]{64}\\.jsonl"]],
  calibrations: [["[0-9a-f]{64}\\.json"]],
  notices: [[NAME, `${NAME}\\.eml`]],
  plans: [[`${NAME}\\.json`]],
  records: [[`(${COLLECTION})`, "[\\w.-]+\\.json(\\.lock)?"]],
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

function beginsWith(path: string, start: string): boolean {
  const fd = ifPresent(() => openSync(path, "r"));
  if (fd === undefined) return false;
  const head = Buffer.alloc(start.length);
  readSync(fd, head);
  closeSync(fd);
  return head.toString() === start;
}

const RECORD = '{"version":1,';
const STARTS: Record<string, string> = { plans: RECORD, suites: RECORD, verdicts: RECORD, transcripts: '["' };

/** A user's `suites/a.json` or `reports/q3/report.md` fits the layout too. Only a run, or the first bytes, tell them apart. */
export function isUsersFile(root: string, key: string): boolean {
  const [folder = "", name = ""] = key.split("/");
  const start = STARTS[folder];
  if (key !== withoutDraftSuffix(key) || name === "_suites" || (!start && folder !== "reports")) return false;
  if (existsSync(join(root, "records", collections.runs, `${name.replace(/\.json$/, "")}.json`)) && folder !== "suites")
    return false;
  return !(start
    ? beginsWith(join(root, key), start)
    : beginsWith(join(root, folder, name, "report.json"), '{\n  "version": 1,'));
}

/** What is not there, perhaps because another process has just removed it, is no error. */
export function ifPresent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
  }
}

/** What a folder holds, with each entry's key. The root's own key is "". */
export const entriesOf = (root: string, folder: string): [key: string, entry: Dirent][] =>
  (ifPresent(() => readdirSync(join(root, folder), { withFileTypes: true })) ?? []).map((entry) => [
    folder ? `${folder}/${entry.name}` : entry.name,
    entry,
  ]);
