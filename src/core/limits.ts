/** The limits on files themselves are in `files/limits.ts`. */
export const LIMITS = {
  cases: 500_000,
  trials: 5_000_000,
  /** Entries × seeds bounds the lanes, which must fit in one Step Functions payload. */
  entries: 20,
  seeds: 20,
  concurrency: 1024,
  /** Of a case's id, cluster, slices and `boundTo`. */
  nameChars: 1000,
} as const;

/** A longer answer is prose, which no two trials share, so it is kept for no answer set or table of confusions. */
export const MOST_ANSWER_CHARS = 60;
