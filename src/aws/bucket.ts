import { basename, extname } from "node:path";
import {
  DeleteObjectsCommand,
  GetObjectCommand,
  ListObjectVersionsCommand,
  type ListObjectVersionsCommandOutput,
  type ObjectIdentifier,
  PutObjectCommand,
  paginateListObjectsV2,
  type S3Client,
} from "@aws-sdk/client-s3";
import type { z } from "zod";
import { shardPath } from "../store/keys.ts";
import { seal, unseal } from "../store/seal.ts";
import { AnyObject, type Store } from "../store/store.ts";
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

  const locate = (key: string): string => `s3://${Bucket}/${key}`;
  const decode = <T>(key: string, text: string | undefined, schema = AnyObject as z.ZodType<T>): T | undefined =>
    text === undefined ? undefined : unseal(text, key, schema, locate(key));

  /** Pages of up to 1,000 versions. In a bucket that keeps none, each object is its own only version. */
  async function* versionsAt(
    Prefix: string,
    Delimiter?: string,
  ): AsyncIterable<{ versions: ObjectIdentifier[]; folders: string[] }> {
    let page: ListObjectVersionsCommandOutput | undefined;
    do {
      const after = { KeyMarker: page?.NextKeyMarker, VersionIdMarker: page?.NextVersionIdMarker };
      page = await client.send(new ListObjectVersionsCommand({ Bucket, Prefix, Delimiter, ...after }));
      const { Versions = [], DeleteMarkers = [], CommonPrefixes = [] } = page;
      yield {
        versions: [...Versions, ...DeleteMarkers].map(({ Key, VersionId }) => ({ Key, VersionId })),
        folders: CommonPrefixes.flatMap(({ Prefix }) => Prefix ?? []),
      };
    } while (page.IsTruncated);
  }

  async function list(folder: string): Promise<string[]> {
    const names = new Set<string>();
    for await (const { versions, folders } of versionsAt(`${folder}/`, "/")) {
      for (const key of [...versions.map(({ Key = "" }) => Key), ...folders]) names.add(basename(key));
    }
    return [...names];
  }

  async function removeVersions(Objects: ObjectIdentifier[]): Promise<void> {
    if (Objects.length === 0) return;
    const { Errors: [refused] = [] } = await client.send(
      new DeleteObjectsCommand({ Bucket, Delete: { Objects, Quiet: true } }),
    );
    if (refused) throw new Error(`Could not remove ${locate(refused.Key ?? "")}: ${refused.Message}`);
  }

  async function remove(key: string): Promise<void> {
    let due: ObjectIdentifier[] = [];
    // Only a file's name has an extension. A page goes once the next is listed, since its last version marks the place.
    for await (const { versions } of versionsAt(extname(key) ? key : `${key}/`)) {
      await removeVersions(due);
      due = versions.filter(({ Key }) => Key === key || Key?.startsWith(`${key}/`));
    }
    await removeVersions(due);
  }

  return {
    files: {
      get,
      put: (key, text) => put(key, text),
      create: async (key, text) => (await putIfFree(key, text)) === text,
      list,
      remove,
      removeDrafts: async () => {},
      locate,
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
        get: async (id, schema) => (ids.has(id) ? decode(keyOf(id), await get(keyOf(id)), schema) : undefined),
        async add(id, value) {
          const stored = await putIfFree(keyOf(id), seal(value, keyOf(id)));
          ids.add(id);
          return decode(keyOf(id), stored);
        },
        async discard(id) {
          ids.delete(id);
          await remove(keyOf(id));
        },
        locate: () => locate(Prefix),
        close() {},
      };
    },
  };
}
