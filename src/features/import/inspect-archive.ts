import { buffer } from "node:stream/consumers";
import { crc32 } from "node:zlib";
import { Decompress } from "fzstd";
import yauzl from "yauzl";
import { messageOf } from "../../core/errors.ts";
import type { Fields } from "../../core/fields.ts";
import { isFields } from "../../core/fields.ts";
import { FILE_LIMITS, megabytes } from "../../files/limits.ts";
import { FileError } from "../../files/problems.ts";
import { bytesOf } from "../../files/text.ts";
import { quoted } from "../../text/abridge.ts";
import { parsePythonJson } from "./python-json.ts";

/** The zip format's number for Zstandard, which Node 20 cannot unpack. Older logs use deflate. */
const ZSTANDARD = 93;
const MOST_UNPACKED_BYTES = 8 * FILE_LIMITS.fileBytes;
/** As for a workbook: text packs about tenfold, and only a run of one value far more. */
const MOST_PACKING = 200;
/** A run that never finished has only the second. */
const HEADERS = ["header.json", "_journal/start.json"];
const SAMPLE = /^samples\/.*_epoch_\d+\.json$/s;
const SAMPLE_IN_PIECES = /^samples\/.*_epoch_\d+\/sample\.json$/s;

async function unpack(zip: yauzl.ZipFile, entry: yauzl.Entry): Promise<Buffer> {
  // The library holds a deflated member to the size that it declares.
  if (entry.compressionMethod !== ZSTANDARD) return buffer(await zip.openReadStreamPromise(entry));
  const bytes = Buffer.alloc(entry.uncompressedSize);
  let size = 0;
  const decoder = new Decompress((block) => {
    if (size + block.length > bytes.length) throw new Error("it is larger than it declares");
    bytes.set(block, size);
    size += block.length;
  });
  decoder.push(await buffer(await zip.openReadStreamPromise(entry, { decodeFileData: false })), true);
  return bytes;
}

/** Events are most of a log, and nothing reads them or the attachments that only they use. */
function withoutEvents({ input, messages, output, attachments, ...rest }: Fields): Fields {
  const used = new Set(JSON.stringify([input, messages, output]).match(/(?<=attachment:\/\/)[\da-f]+/g));
  const kept = Object.entries(isFields(attachments) ? attachments : {}).filter(([hash]) => used.has(hash));
  const unread = { events: undefined, events_data: undefined, timelines: undefined, store: undefined };
  return { ...rest, ...unread, input, messages, output, attachments: Object.fromEntries(kept) };
}

async function logIn(zip: yauzl.ZipFile, file: string): Promise<Fields> {
  const refusal = (message: string): FileError => new FileError(file, undefined, message);
  // A sample that was run again is written again, and the last one counts.
  const members = new Map<string, yauzl.Entry>();
  for await (const entry of zip.eachEntry()) members.set(entry.fileNameRaw.toString(), entry);
  const names = [...members.keys()];
  const header = HEADERS.find((name) => members.has(name));
  if (!header)
    throw refusal("This archive has no header.json, so it is no Inspect log. Give the file that Inspect wrote.");
  if (names.some((name) => SAMPLE_IN_PIECES.test(name))) {
    throw refusal("This log was converted to chunked samples, which are not read. Give the log that it was made from.");
  }

  const wanted = [...members].filter(([name]) => name === header || SAMPLE.test(name));
  const unpacked = wanted.reduce((sum, [, entry]) => sum + entry.uncompressedSize, 0);
  const large = wanted.find(([, entry]) => entry.uncompressedSize > FILE_LIMITS.wholeBytes)?.[0];
  const advice = "Write a log of fewer or shorter samples.";
  if (large) throw refusal(`${quoted(large)} unpacks to more than ${megabytes(FILE_LIMITS.wholeBytes)}. ${advice}`);
  if (unpacked > Math.min(MOST_UNPACKED_BYTES, Math.max(FILE_LIMITS.wholeBytes, MOST_PACKING * zip.fileSize))) {
    const limits = `${megabytes(MOST_UNPACKED_BYTES)} or ${MOST_PACKING} times its size`;
    throw refusal(`The log unpacks to more than ${limits}. ${advice}`);
  }

  let log: Fields = {};
  const samples: Fields[] = [];
  for (const [name, entry] of wanted) {
    try {
      const bytes = await unpack(zip, entry);
      if (crc32(bytes) !== entry.crc32) throw new Error("it is damaged, as its checksum is wrong");
      const value = parsePythonJson(bytes.toString());
      if (!isFields(value)) throw new Error("it is no JSON object");
      if (name === header) log = value;
      else samples.push(withoutEvents(value));
    } catch (error) {
      throw refusal(`Its member ${quoted(name)} cannot be read: ${messageOf(error)}`);
    }
  }
  if (!isFields(log.eval)) throw refusal(`Its ${header} names no task, so it is no Inspect log.`);
  return { ...log, samples };
}

/** An `.eval` log, which is a zip archive with a member for each sample, in the shape of a JSON log. */
export async function readInspectArchive(file: string): Promise<Fields> {
  const packed = await buffer(bytesOf({ path: file, maxBytes: FILE_LIMITS.fileBytes }));
  try {
    // A member's name holds a sample's id, which need not be a safe path. No name is used as one.
    return await logIn(await yauzl.fromBufferPromise(packed, { lazyEntries: true, decodeStrings: false }), file);
  } catch (error) {
    if (error instanceof FileError) throw error;
    const advice = "It may be cut short, or still being written. Copy it again.";
    throw new FileError(file, undefined, `This is not a whole zip archive, as an .eval log is. ${advice}`);
  }
}
