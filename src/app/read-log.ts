import type { Readable } from "node:stream";
import type { FileRow } from "../files/file-row.ts";
import { readRows } from "../files/rows.ts";
import type { Credentials } from "../providers/client.ts";

/** Streams the rows of a production log of any size, from a path or an `s3://` address. */
export function readLog(log: string, env: Credentials): AsyncIterable<FileRow> {
  const fromS3 = async (): Promise<Readable> => (await import("../aws/s3-object.ts")).openS3Object(log, env);
  return readRows(log, { maxBytes: Infinity, live: true, open: log.startsWith("s3://") ? fromS3 : undefined });
}
