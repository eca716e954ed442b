import type { z } from "zod";

/** Whole texts by key: S3 objects, or files. */
export interface Files {
  get(key: string): Promise<string | undefined>;
  /** Readers see the old text or the new, never a part. */
  put(key: string, text: string): Promise<void>;
  /** Writes only if the key is free. True if the key now holds this text, whoever wrote it. */
  create(key: string, text: string): Promise<boolean>;
  /** Where a person finds it: a path, or an `s3://` address. */
  locate(key: string): string;
}

/** Small shared state: DynamoDB items, or files. Collections and ids are made of `keys.ts`'s safe characters. */
export interface Records {
  get<T>(collection: string, id: string, schema: z.ZodType<T>): Promise<T | undefined>;
  /**
   * Reads, changes and writes as one step, across processes. `change` may run more than once, even on its own
   * result (when a write's reply is lost), and may throw to write nothing. Returns what is then stored.
   */
  update<T>(collection: string, id: string, schema: z.ZodType<T>, change: (current: T | undefined) => T): Promise<T>;
  list<T>(collection: string, schema: z.ZodType<T>): Promise<T[]>;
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
  get(id: string): Promise<unknown>;
  /** Create-only. Returns what is stored: `value`, or the earlier one. Ids match /^[\w.-]+$/. */
  add(id: string, value: unknown): Promise<unknown>;
  close(): void;
}

/** An open shard of verdicts. A later verdict for a row replaces the earlier one. */
export interface Verdicts {
  all(): Promise<unknown[]>;
  put(verdict: { row: number }): Promise<void>;
  close(): void;
}

export interface Store {
  files: Files;
  records: Records;
  transcripts(shard: Shard): Promise<Transcripts>;
  verdicts(shard: Shard): Verdicts;
}
