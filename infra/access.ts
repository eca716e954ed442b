import { collections } from "../src/store/keys.ts";

/** A folder of the bucket. */
type Folder = "blobs" | "plans" | "suites" | "calibrations" | "reports" | "transcripts";

export interface Access {
  /** Folders of the bucket. A create-only write reads back on a conflict, so it needs both rights. */
  get?: Folder[];
  put?: Folder[];
  /** For good: old versions go too. */
  remove?: Folder[];
  /** Patterns of the table's partition keys. Whatever is written or erased may also be read. */
  read?: string[];
  write?: string[];
  erase?: string[];
  keys?: true;
  mail?: true;
  startsRuns?: true;
}

const records = (collection: string): string => `records/${collection}`;
const RUNS = records(collections.runs);
const LEDGERS = records(collections.ledger("*"));
const QUOTAS = records(collections.quotas);
const LOOKS = records(collections.looks("*"));
const BATCHES = records(collections.batches("*"));
const MANIFESTS = records(collections.manifests);
const DELETIONS = records(collections.deletions);
const LOCKS = records(collections.locks);
const VERDICTS = "verdicts/*";

/** What each function may do, and what a person at the command line may. */
export const ACCESS = {
  plan: { get: ["plans"], read: [LEDGERS] },
  preflight: {
    get: ["plans", "blobs", "transcripts"],
    put: ["transcripts"],
    read: [BATCHES],
    write: [LEDGERS, QUOTAS, VERDICTS],
    keys: true,
  },
  work: {
    get: ["plans", "blobs", "transcripts"],
    put: ["transcripts"],
    write: [LEDGERS, QUOTAS, VERDICTS, BATCHES],
    keys: true,
  },
  aggregate: {
    get: ["plans", "blobs", "transcripts", "calibrations", "reports"],
    put: ["reports"],
    read: [VERDICTS],
    write: [RUNS, LEDGERS, LOOKS, MANIFESTS],
  },
  notify: { get: ["plans", "reports"], read: [MANIFESTS], write: [RUNS], mail: true },
  settle: { get: ["plans", "reports"], read: [MANIFESTS], write: [RUNS, LEDGERS], mail: true },
  watch: {
    get: ["suites", "plans"],
    put: ["plans"],
    read: [records(collections.suites), LOOKS, DELETIONS, LOCKS],
    write: [RUNS, LEDGERS, records(collections.watches)],
    keys: true,
    mail: true,
    startsRuns: true,
  },
  api: {
    get: ["suites", "plans", "reports"],
    put: ["plans"],
    read: [LOOKS, MANIFESTS, DELETIONS, LOCKS],
    write: [RUNS, LEDGERS, records(collections.requests)],
    startsRuns: true,
  },
  operator: {
    get: ["suites", "plans", "blobs", "transcripts", "calibrations", "reports"],
    put: ["suites", "plans", "blobs", "calibrations", "reports"],
    remove: ["suites", "plans", "blobs", "transcripts", "calibrations", "reports"],
    read: [LOOKS],
    write: [RUNS, LEDGERS, MANIFESTS, DELETIONS, LOCKS, records(collections.suites)],
    erase: [RUNS, LEDGERS, MANIFESTS, BATCHES, VERDICTS, records(collections.heartbeats), records(collections.suites)],
    startsRuns: true,
  },
} satisfies Record<string, Access>;
