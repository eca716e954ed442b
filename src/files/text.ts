import { open } from "node:fs/promises";
import type { Readable } from "node:stream";
import { text as joined } from "node:stream/consumers";
import { InputError, messageOf } from "../core/errors.ts";
import { FILE_LIMITS, megabytes } from "./limits.ts";
import { FileError } from "./problems.ts";

export interface Source {
  path: string;
  maxBytes: number;
  /** It may be written to while it is read. */
  live?: boolean;
  /** Supplies the bytes from somewhere other than the disk. */
  open?: () => Promise<Readable>;
}

const CAUSES: Record<string, string> = {
  ENOENT: "There is no such file. Check the path.",
  EISDIR: "This is a folder. Name a file.",
  EACCES: "There is no permission to read this file.",
};

function checkSize({ path, maxBytes }: Source, size: number): void {
  if (size <= maxBytes) return;
  const limit = `${megabytes(maxBytes)}, the limit for its format`;
  const advice = maxBytes === FILE_LIMITS.wholeBytes ? "Split it, or save its rows as JSONL" : "Split it";
  throw new FileError(path, undefined, `The file is larger than ${limit}. ${advice}.`);
}

/** A file that is saved while it is read would give the start of one version and the end of another. */
async function* fromDisk(source: Source): AsyncGenerator<Buffer> {
  const file = await open(source.path);
  try {
    const before = await file.stat();
    checkSize(source, before.size);
    yield* file.createReadStream({ autoClose: false });
    const after = await file.stat();
    if (before.isFile() && !source.live && (after.size !== before.size || after.mtimeMs !== before.mtimeMs)) {
      throw new FileError(source.path, undefined, "The file changed while it was being read. Try again.");
    }
  } finally {
    await file.close();
  }
}

export async function* bytesOf(source: Source): AsyncGenerator<Buffer> {
  try {
    let size = 0;
    for await (const chunk of (await source.open?.()) ?? fromDisk(source)) {
      const bytes: Buffer = typeof chunk === "string" ? Buffer.from(chunk) : chunk;
      checkSize(source, (size += bytes.length));
      yield bytes;
    }
  } catch (error) {
    if (error instanceof InputError || source.open) throw error;
    const cause = CAUSES[(error as NodeJS.ErrnoException).code ?? ""];
    throw new FileError(source.path, undefined, cause ?? `The file cannot be read: ${messageOf(error)}`);
  }
}

export function lineBreaksIn(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

// `TextDecoder` does not choose by the byte-order mark. Nor does `iconv-lite`, which also lets bad bytes through.
const encodingOf = ([first]: Buffer): string => (first === 0xff ? "utf-16le" : first === 0xfe ? "utf-16be" : "utf-8");

/** UTF-8, or UTF-16 with a byte-order mark, in pieces. Every kind of line end arrives as `\n`. */
export async function* textOf(source: Source): AsyncGenerator<string> {
  let decoder: TextDecoder | undefined;
  let afterReturn = false;
  let line = 1;
  const refuse = (cause: string, before = ""): never => {
    const advice = 'Save it as UTF-8 (in Excel, "CSV UTF-8").';
    throw new FileError(source.path, line + lineBreaksIn(before), `${cause}. ${advice}`);
  };
  const decode = (bytes?: Buffer): string => {
    try {
      return decoder?.decode(bytes, { stream: bytes !== undefined }) ?? "";
    } catch {
      // A piece may begin in the middle of a sound character.
      const before = /^\ufffd*([^\ufffd]*)\ufffd/.exec(new TextDecoder(decoder?.encoding).decode(bytes))?.[1];
      return refuse("The file is not UTF-8 text", before);
    }
  };

  for await (const bytes of bytesOf(source)) {
    decoder ??= new TextDecoder(encodingOf(bytes), { fatal: true });
    const text = decode(bytes);
    if (text.includes("\0")) {
      refuse("The file holds NUL characters, so it is binary or in another encoding", text.split("\0", 1)[0]);
    }
    if (text === "") continue;
    const piece = (afterReturn && text.startsWith("\n") ? text.slice(1) : text).replace(/\r\n?/g, "\n");
    line += lineBreaksIn(piece);
    afterReturn = text.endsWith("\r");
    yield piece;
  }
  decode();
}

export const wholeText = (source: Source): Promise<string> => joined(textOf(source));

export const readText = (path: string): Promise<string> => wholeText({ path, maxBytes: FILE_LIMITS.wholeBytes });
