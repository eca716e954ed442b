import { isUtf8 } from "node:buffer";
import { access, constants, readFile, realpath, rm, stat } from "node:fs/promises";
import { InputError, messageOf } from "../../core/errors.ts";
import type { FileWrite } from "../../files/atomic-write.ts";
import { writeAtomically } from "../../files/atomic-write.ts";
import { FILE_LIMITS, megabytes } from "../../files/limits.ts";
import { FileError } from "../../files/problems.ts";
import { loadSuite } from "../../suite/load/load.ts";

/** A file's whole text. With no `before`, the file is new. */
export interface Edit {
  path: string;
  before?: string;
  after: string;
  /** The files that a new one takes its content from. It is as private as they are. */
  sources?: string[];
}

const BYTE_ORDER_MARK = "\ufeff";

/** The text with its own line ends, which the readers would change. */
export async function readToEdit(path: string): Promise<{ text: string; edit(text: string): Edit }> {
  if ((await stat(path)).size > FILE_LIMITS.fileBytes) {
    const cause = `A file larger than ${megabytes(FILE_LIMITS.fileBytes)} cannot be edited.`;
    throw new FileError(path, undefined, `${cause} Split it, or make the change by hand. Nothing was written.`);
  }
  const bytes = await readFile(path);
  if (!isUtf8(bytes) || /\.xlsx$/i.test(path)) {
    const advice = 'Make the change by hand, or save it as UTF-8 text (in Excel, "CSV UTF-8"). Nothing was written.';
    throw new FileError(path, undefined, `This kind of file cannot be edited safely. ${advice}`);
  }
  const before = bytes.toString();
  const mark = before.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
  return { text: before.slice(mark.length), edit: (text) => ({ path, before, after: mark + text }) };
}

/** Whether the file already has its new text. Throws if it holds anything but that or the old one. */
async function isDone({ path, before, after }: Edit): Promise<boolean> {
  const now = await readFile(path, "utf8").catch(() => undefined);
  if (now === after || now === before) return now === after;
  const cause =
    before === undefined ? "This file exists, and is never replaced. Move it" : "This file has just changed";
  throw new FileError(path, undefined, `${cause}, and try again. Nothing was written.`);
}

async function writeOf({ path, before, after, sources = [] }: Edit): Promise<FileWrite> {
  const isNew = before === undefined;
  if (!isNew) await access(path, constants.W_OK);
  let mode = isNew ? 0o666 : (await stat(path)).mode;
  for (const source of sources) mode &= (await stat(source)).mode | 0o600;
  return { path: isNew ? path : await realpath(path), text: after, isNew, mode, flush: true };
}

/** Each takes its place in one step, in the order given. Gives those that were to do. */
export async function writeEdits(edits: Edit[]): Promise<Edit[]> {
  const due: Edit[] = [];
  for (const edit of edits) if (!(await isDone(edit))) due.push(edit);
  try {
    writeAtomically(await Promise.all(due.map(writeOf)));
    return due;
  } catch (error) {
    const { path = "" } = error as NodeJS.ErrnoException;
    throw new FileError(path, undefined, `The file cannot be written: ${messageOf(error)}. Mend that, and try again.`);
  }
}

/** Only the loader knows all that a suite must meet, so edits that it then refuses are taken back. */
export async function writeSuiteEdits(suiteFile: string, edits: Edit[]): Promise<void> {
  const written = await writeEdits(edits);
  if (written.length === 0) return;
  try {
    await loadSuite(suiteFile);
  } catch (error) {
    for (const { path, before, after } of written.toReversed()) {
      await (before === undefined ? rm(path) : writeEdits([{ path, before: after, after: before }]));
    }
    throw new InputError(
      `The suite would not run after this change, so its files are as they were:\n${messageOf(error)}`,
    );
  }
}
