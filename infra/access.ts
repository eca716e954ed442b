import { collections } from "../src/store/keys.ts";

/** A folder of the bucket. */
type Folder = "blobs" | "plans" | "suites" | "calibrations" | "reports" | "transcripts";

export interface Access {
  /** Folders of the bucket. A create-only write reads back on a conflict, so it needs both rights. */
  get?: Folder[];
  put?: Folder[];
  /** Patterns of the table's partition keys. Whatever is written may also be read. */
  read?: string[];
  write?: string[];
  keys?: true;
  mail?: true;
  startsRuns?: true;
}

const records = (collection: string): string => `records/${collection}`;
const RUNS = records(collections.runs);
const LEDGERS = records(collections.ledger("*"));
const BATCHES = records(collections.batches("*"));
const QUOTAS = records(collections.quotas);
const LOOKS = records(collections.looks("*"));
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
    write: [RUNS, LEDGERS, LOOKS],
  },
  notify: { get: ["plans", "reports"], write: [RUNS], mail: true },
  settle: { get: ["plans", "reports"], write: [RUNS, LEDGERS], mail: true },
  watch: {
    get: ["suites", "plans"],
    put: ["plans"],
    read: [records(collections.suites), LOOKS],
    write: [RUNS, LEDGERS, records(collections.watches)],
    keys: true,
    mail: true,
    startsRuns: true,
  },
  api: {
    get: ["suites", "plans", "reports"],
    put: ["plans"],
    read: [LOOKS],
    write: [RUNS, LEDGERS, records(collections.requests)],
    startsRuns: true,
  },
  operator: {
    get: ["suites", "plans", "blobs", "transcripts", "calibrations", "reports"],
    put: ["suites", "plans", "blobs", "calibrations", "reports"],
    read: [VERDICTS, LOOKS],
    write: [RUNS, LEDGERS, records(collections.suites)],
    startsRuns: true,
  },
} satisfies Record<string, Access>;
