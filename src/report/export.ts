import { stringify } from "csv-stringify/sync";
import type { Origin } from "../core/run.ts";
import type { Verdict } from "../core/trial.ts";
import type { FrozenEntry, Row } from "../suite/snapshot.ts";
import { printable } from "../text/printable.ts";
import { caveatsIn } from "./captions.ts";

export const FORMATS = ["csv", "jsonl"] as const;
type Format = (typeof FORMATS)[number];

interface Trial {
  row: Row;
  entry: FrozenEntry;
  seed: number;
  verdict: Verdict;
}

type Value = string | number | boolean | string[] | null | undefined;

const dollars = (micro: number | undefined): number | undefined =>
  micro === undefined ? undefined : Number((micro / 1e6).toPrecision(10));

const failures = ({ grades }: Verdict): Verdict["grades"] => grades.filter(({ pass }) => !pass);

const FIELDS: Record<string, (trial: Trial, origin: Origin) => Value> = {
  case: ({ row }) => row.id,
  kind: ({ row }) => (row.variant === undefined ? (row.kind ?? "capability") : "tuning"),
  variant: ({ row }) => (row.variant === undefined ? null : row.variant + 1),
  slices: ({ row }) => row.slices ?? [],
  cluster: ({ row }) => row.cluster,
  entry: ({ entry }) => entry.id,
  labels: ({ entry }, origin) => caveatsIn(origin, entry),
  seed: ({ seed }) => seed,
  status: ({ verdict }) => verdict.status,
  invalidCause: ({ verdict }) => verdict.invalid?.cause,
  errorTypes: ({ verdict }) => failures(verdict).map(({ errorType }) => errorType),
  severities: ({ verdict }) => failures(verdict).map(({ severity }) => severity),
  reasons: ({ verdict }) =>
    verdict.invalid ? [verdict.invalid.message] : failures(verdict).map(({ reason }) => reason),
  expected: ({ row }) => [row.expected ?? []].flat(),
  answer: ({ verdict }) => verdict.answer,
  stop: ({ verdict }) => verdict.stop,
  escalated: ({ verdict }) => verdict.escalated,
  served: ({ verdict }) => verdict.served,
  inputTokens: ({ verdict }) => verdict.usage?.input,
  outputTokens: ({ verdict }) => verdict.usage?.output,
  reasoningTokens: ({ verdict }) => verdict.usage?.reasoning,
  costUsd: ({ verdict }) => dollars(verdict.cost?.billed),
  uncachedCostUsd: ({ verdict }) => dollars(verdict.cost?.uncached),
  judgeCostUsd: ({ verdict }) => dollars(verdict.judge?.cost?.billed),
  latencyMs: ({ verdict }) => verdict.latencyMs,
  toolCalls: ({ verdict }) => verdict.toolCalls,
  retries: ({ verdict }) => verdict.retries,
  missed: ({ verdict }) => failures(verdict).some(({ missed }) => missed),
};

const NAMES = Object.keys(FIELDS);
const READERS = Object.values(FIELDS);
const BATCH_ROWS = 500;

const csvCell = (value: Value): Value =>
  Array.isArray(value) ? value.join(" | ") : typeof value === "boolean" ? String(value) : value;

const WRITERS: Record<Format, (rows: Value[][]) => string> = {
  // Some spreadsheets split on semicolons or tabs, which could start a formula in the middle of a bare cell.
  csv: (rows) =>
    stringify(
      rows.map((row) => row.map(csvCell)),
      { escape_formulas: true, quoted_match: /[;\t]/ },
    ),
  jsonl: (rows) =>
    rows
      .map((row) => `${JSON.stringify(Object.fromEntries(NAMES.map((name, at) => [name, row[at] ?? null])))}\n`)
      .join(""),
};

/** One row for each trial, in pieces of text that are safe to print. In JSONL that loses nothing. */
export async function* exportTrials(
  trials: AsyncIterable<Trial>,
  origin: Origin,
  format: Format,
): AsyncIterable<string> {
  let rows: Value[][] = format === "csv" ? [NAMES] : [];
  for await (const trial of trials) {
    if (rows.push(READERS.map((read) => read(trial, origin))) < BATCH_ROWS) continue;
    yield printable(WRITERS[format](rows));
    rows = [];
  }
  yield printable(WRITERS[format](rows));
}
