import { InputError } from "../../core/errors.ts";
import { sha256Of } from "../../core/hash.ts";
import { FILE_LIMITS, megabytes } from "../../files/limits.ts";
import { count } from "../../text/format.ts";
import { CHUNK_ROWS } from "../snapshot.ts";

const TOO_LARGE = `Cases and recorded outputs are stored ${count(CHUNK_ROWS)} at a time, and these come to more than ${megabytes(FILE_LIMITS.blobBytes)}. Shorten them, or take a sample.`;

function* withinLimit(lines: Iterable<string>): Iterable<string> {
  let bytes = 0;
  for (const line of lines) {
    bytes += Buffer.byteLength(line);
    if (bytes > FILE_LIMITS.blobBytes) throw new InputError(TOO_LARGE);
    yield line;
  }
}

export const blobName = (lines: Iterable<string>): string => sha256Of(withinLimit(lines));
