import { extname } from "node:path";
import { GetObjectCommand, PutObjectCommand, paginateListObjectsV2, type S3Client } from "@aws-sdk/client-s3";
import { shardPath } from "../store/keys.ts";
import type { Store } from "../store/store.ts";
import { isNamed, retryRaces } from "./failures.ts";

const CONTENT_TYPES: Record<string, string> = { ".html": "text/html", ".json": "application/json" };

/** Anything else, Markdown included, is served as plain text, which a browser shows instead of saving. */
const contentTypeOf = (key: string): string => `${CONTENT_TYPES[extname(key)] ?? "text/plain"}; charset=utf-8`;

/** The half of the store that lives in S3. */
export function bucketStore(client: S3Client, Bucket: string): Pick<Store, "files" | "transcripts"> {
  async function get(Key: string): Promise<string | undefined> {
    try {
      return await (await client.send(new GetObjectCommand({ Bucket, Key }))).Body?.transformToString();
    } catch (error) {
      if (isNamed(error, "NoSuchKey")) return undefined;
      throw error;
    }
  }

  async function put(Key: string, text: string, IfNoneMatch?: "*"): Promise<void> {
    // As bytes, since the SDK takes an empty text for a stream of unknown length.
    const Body = Buffer.from(text);
    await client.send(new PutObjectCommand({ Bucket, Key, Body, IfNoneMatch, ContentType: contentTypeOf(Key) }));
  }

  /** Returns what the key then holds. A refusal may be of our own write, sent again after its reply was lost. */
  async function putIfFree(key: string, text: string): Promise<string | undefined> {
    try {
      await retryRaces("ConditionalRequestConflict", () => put(key, text, "*"));
      return text;
    } catch (error) {
      if (isNamed(error, "PreconditionFailed")) return get(key);
      throw error;
    }
  }

  const parse = (text: string | undefined): unknown => text && JSON.parse(text);

  return {
    files: {
      get,
      put: (key, text) => put(key, text),
      create: async (key, text) => (await putIfFree(key, text)) === text,
      locate: (key) => `s3://${Bucket}/${key}`,
    },
    async transcripts(shard) {
      const Prefix = `transcripts/${shardPath(shard)}/`;
      const keyOf = (id: string): string => `${Prefix}${id}.json`;
      const ids = new Set<string>();
      for await (const page of paginateListObjectsV2({ client }, { Bucket, Prefix })) {
        for (const { Key = "" } of page.Contents ?? []) ids.add(Key.slice(Prefix.length, -".json".length));
      }
      return {
        ids: () => [...ids],
        get: async (id) => (ids.has(id) ? parse(await get(keyOf(id))) : undefined),
        async add(id, value) {
          const stored = await putIfFree(keyOf(id), JSON.stringify(value));
          ids.add(id);
          return parse(stored);
        },
        close() {},
      };
    },
  };
}
