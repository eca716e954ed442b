import type { Readable } from "node:stream";
import { GetObjectCommand, S3Client } from "@aws-sdk/client-s3";
import { InputError } from "../core/errors.ts";
import type { Credentials } from "../providers/client.ts";
import { clientConfig } from "./client-config.ts";
import { setUpError } from "./failures.ts";

/** The bytes at `s3://bucket/key`, as a stream. */
export async function openS3Object(url: string, env: Credentials): Promise<Readable> {
  // Not `new URL`, which would take a key's `#`, `?` and `%` for syntax.
  const [, Bucket, Key] = /^s3:\/\/([^/]+)\/(.+)$/.exec(url) ?? [];
  if (!Key) throw new InputError(`${url} does not name an object. Write it as s3://bucket/key.`);
  try {
    const s3 = new S3Client({ ...clientConfig(env), followRegionRedirects: true });
    return (await s3.send(new GetObjectCommand({ Bucket, Key }))).Body as Readable;
  } catch (error) {
    throw setUpError(error, `read ${url}`);
  }
}
