import { createHash } from "node:crypto";
import { InputError } from "../../core/errors.ts";
import { FILE_LIMITS, megabytes } from "../../files/limits.ts";
import { count } from "../../text/format.ts";
import { CHUNK_ROWS } from "../snapshot.ts";

const TOO_LARGE = `Cases and recorded outputs are stored ${count(CHUNK_ROWS)} at a time, and these come to more than ${megabytes(FILE_LIMITS.blobBytes)}. Shorten them, or take a sample.`;

/** The SHA-256 of a blob's text, which is never held whole. */
export function blobName(lines: Iterable<string>): string {
  const hash = createHash("sha256");
  let bytes = 0;
  for (const line of lines) {
    bytes += Buffer.byteLength(line);
    if (bytes > FILE_LIMITS.blobBytes) throw new InputError(TOO_LARGE);
    hash.update(line);
  }
  return hash.digest("hex");
}
