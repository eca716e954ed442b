import { z } from "zod";
import type { DamageError } from "../core/errors.ts";
import type { OnDamage } from "./seal.ts";

/** Whole texts by key: S3 objects, or files. */
export interface Files {
  get(key: string): Promise<string | undefined>;
  /** Readers see the old text or the new, never a part. */
  put(key: string, text: string): Promise<void>;
  /** Writes only if the key is free. True if the key now holds this text, whoever wrote it. */
  create(key: string, text: string): Promise<boolean>;
  /** The names of the files and folders in a folder. One of which only a draft or an old version is left counts. */
  list(folder: string): Promise<string[]>;
  /** Removes a file or a folder for good, with every draft and old version. */
  remove(key: string): Promise<void>;
  /** Clears away what writes that were cut short have left. A write in progress starts again. */
  removeDrafts(): Promise<void>;
  /** Where a person finds it: a path, or an `s3://` address. */
  locate(key: string): string;
}

/**
 * Small shared state: DynamoDB items, or files. Collections and ids are made of `keys.ts`'s safe characters. Like
 * transcripts and verdicts, records are sealed, and reading a damaged one throws a `DamageError`.
 */
export interface Records {
  get<T>(collection: string, id: string, schema: z.ZodType<T>): Promise<T | undefined>;
  /**
   * Reads, changes and writes as one step, across processes. `change` may run more than once, even on its own
   * result (when a write's reply is lost), and may throw to write nothing. Returns what is then stored.
   */
  update<T>(collection: string, id: string, schema: z.ZodType<T>, change: (current: T | undefined) => T): Promise<T>;
  ids(collection: string): Promise<string[]>;
  /** With `onDamage`, it passes over damaged records. */
  list<T>(collection: string, schema: z.ZodType<T>, onDamage?: (damage: DamageError, id: string) => void): Promise<T[]>;
  /** One record, or with no id the whole collection. */
  remove(collection: string, id?: string): Promise<void>;
}

/** The trials of one entry and seed, over one chunk of rows. `entry` is its index in the snapshot. */
export interface Shard {
  run: string;
  entry: number;
  seed: number;
  chunk: number;
}

/** An open shard of transcripts. It knows the ids that were there when it was opened, and its own additions. */
export interface Transcripts {
  ids(): string[];
  get<T = unknown>(id: string, schema?: z.ZodType<T>): Promise<T | undefined>;
  /** Create-only. Returns what is stored: `value`, or the earlier one. Ids match /^[\w.-]+$/. */
  add(id: string, value: unknown): Promise<unknown>;
  /** Frees the id of a damaged transcript. */
  discard(id: string): Promise<void>;
  locate(): string;
  close(): void;
}

/** An open shard of verdicts. A later verdict for a row replaces the earlier one. */
export interface Verdicts {
  /** With `onDamage`, it passes over damaged verdicts. */
  all<T extends { row: number }>(schema: z.ZodType<T>, onDamage?: OnDamage): Promise<T[]>;
  put(verdict: { row: number }): Promise<void>;
  /** Removes the damaged verdicts, and those of these rows. */
  discard(schema: z.ZodType<{ row: number }>, rows: number[]): Promise<void>;
  locate(): string;
  close(): void;
}

export interface Store {
  files: Files;
  records: Records;
  transcripts(shard: Shard): Promise<Transcripts>;
  verdicts(shard: Shard): Verdicts;
  /** DynamoDB cannot list a run's partitions, so it is given the names of the shards. */
  removeVerdicts(run: string, shards: string[]): Promise<void>;
}

export const AnyObject: z.ZodType<unknown> = z.looseObject({});

/** Writes a record whatever it held before, damage included. */
export async function putRecord(store: Store, collection: string, id: string, value: unknown): Promise<void> {
  await store.records.update(collection, id, z.unknown(), () => value);
}
