import { randomUUID } from "node:crypto";
import { chmodSync, existsSync, linkSync, mkdirSync, renameSync, unlinkSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

export interface FileWrite {
  path: string;
  text: string;
  /** It replaces nothing: the write fails with `EEXIST` if the path is taken. */
  isNew?: boolean;
  /** The umask narrows it for a new file only. */
  mode?: number;
  /** Waits for the disk, so that the text survives a power cut. */
  flush?: boolean;
}

/**
 * All are written aside first. Then each takes its place in one step, in the order given. An error's `path` names the
 * file that failed. `write-file-atomic` and `atomically` take one file at a time, and always replace what is there.
 */
export function writeAtomically(files: FileWrite[]): void {
  const staged: (FileWrite & { draft: string })[] = [];
  let current = "";
  try {
    for (const file of files) {
      const { path, text, isNew, mode, flush } = file;
      const draft = `${path}.${randomUUID()}.tmp`;
      current = path;
      mkdirSync(dirname(path), { recursive: true });
      staged.push({ ...file, draft });
      writeFileSync(draft, text, { mode, flush });
      if (mode !== undefined && !isNew) chmodSync(draft, mode);
    }
    for (const { path, draft, isNew } of staged) {
      current = path;
      (isNew ? linkSync : renameSync)(draft, path);
    }
  } catch (error) {
    throw Object.assign(error as Error, { path: current });
  } finally {
    for (const { draft } of staged) if (existsSync(draft)) unlinkSync(draft);
  }
}
