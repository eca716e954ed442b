import { MOST_ANSWER_CHARS } from "../../core/limits.ts";
import type { CaseList } from "../../core/report.ts";
import { asksJudge, comparesWithExpected } from "../../grading/grader.ts";
import { gradersOf } from "../../suite/case.ts";
import { requestKeyFor } from "../../suite/request-key.ts";
import { type Row, rowCount, type Snapshot } from "../../suite/snapshot.ts";
import { Clusters } from "./clusters.ts";
import { isFreeText } from "./free-text.ts";

const MOST_IDS = 20;

/** What many cases have in common, held once for all of them. */
interface Traits {
  slices: string[];
  boundTo: string | undefined;
  variant: number | undefined;
  tagged: boolean;
  judged: boolean;
  canBeCritical: boolean;
  modelLabelled: boolean;
  /** Whether its expected answer is prose that nobody is named for, and if so whether a grader looks for its words. */
  freeText?: "matched" | "open";
}

const NO_TRAITS: Traits = {
  slices: [],
  boundTo: undefined,
  variant: undefined,
  tagged: false,
  judged: false,
  canBeCritical: false,
  modelLabelled: false,
};

/** Gives the same object for equal values, so that a million of them cost a pointer each. */
export function interner<Value>(): (value: Value) => Value {
  const known = new Map<string, Value>();
  return (value) => {
    const key = typeof value === "string" ? value : JSON.stringify(value);
    if (!known.has(key)) known.set(key, value);
    return known.get(key) as Value;
  };
}

export function rowsBetween(from: number, to: number): number[] {
  const rows: number[] = [];
  for (let row = from; row < to; row++) rows.push(row);
  return rows;
}

export const firstCapabilityRow = ({ rows }: Snapshot): number => rows.tuning + rows.regression;

/** What the analysis needs of each case, without its text. */
export class CaseTable {
  readonly ids: string[];
  readonly shortAnswers: (string | undefined)[];
  /** Some capability case has a grader that can find a critical error. */
  canBeCritical = false;
  /** Capability cases that ask the same as one in another cluster, and so have joined it. */
  repeats = 0;
  private readonly traits: Traits[];
  private readonly clusters: Clusters;
  private readonly requestKey: ReturnType<typeof requestKeyFor>;
  private readonly shared = interner<Traits>();

  constructor(private readonly snapshot: Snapshot) {
    const rows = rowCount(snapshot);
    this.ids = new Array(rows).fill("");
    this.shortAnswers = new Array(rows).fill(undefined);
    this.traits = new Array(rows).fill(NO_TRAITS);
    this.clusters = new Clusters(rows);
    this.requestKey = requestKeyFor(snapshot);
  }

  add(index: number, row: Row): void {
    const graders = gradersOf(this.snapshot, row);
    const answer = Array.isArray(row.expected) ? row.expected[0] : row.expected;
    const source = row.vars?.labelledBy;
    this.ids[index] = row.id;
    const canBeCritical = graders.some((grader) => grader.severity === "critical");
    this.canBeCritical ||= row.kind !== "regression" && canBeCritical;
    if (answer !== undefined && answer.length <= MOST_ANSWER_CHARS) this.shortAnswers[index] = answer;
    this.traits[index] = this.shared({
      slices: [...new Set(row.slices)],
      boundTo: row.boundTo,
      variant: row.variant,
      tagged: row.kind !== undefined,
      judged: graders.some(asksJudge),
      canBeCritical,
      modelLabelled: source !== undefined && source !== "person",
      freeText:
        source === undefined && isFreeText(row) ? (graders.some(comparesWithExpected) ? "matched" : "open") : undefined,
    });
    if (row.cluster !== undefined) this.clusters.add(index, `cluster ${row.cluster}`);
    // Copies of a request are no more evidence than seeds are, whatever their ids.
    const request = this.requestKey(row);
    if (request && this.clusters.add(index, request) && index >= firstCapabilityRow(this.snapshot)) this.repeats++;
  }

  at(row: number): Traits {
    return this.traits[row] ?? NO_TRAITS;
  }

  /** Undefined if the suite has no clusters. */
  clustersOf(rows: number[]): Int32Array | undefined {
    return this.clusters.of(rows);
  }

  /** `size` is that of a typical case's cluster, and `effective` the count of equal clusters that would be as good. */
  clusteringOf(rows: number[]): { count: number; size: number; effective: number } | undefined {
    const sizes = new Map<number, number>();
    for (const cluster of this.clustersOf(rows) ?? []) sizes.set(cluster, (sizes.get(cluster) ?? 0) + 1);
    if (sizes.size === 0 || sizes.size === rows.length) return undefined;
    const size = [...sizes.values()].reduce((sum, cases) => sum + cases ** 2, 0) / rows.length;
    return { count: sizes.size, size, effective: rows.length / size };
  }

  /** Those that a grader can find a critical error on. */
  critical(rows: number[]): number[] {
    return rows.filter((row) => this.at(row).canBeCritical);
  }

  bySlice(rows: number[]): Map<string, number[]> {
    const slices = new Map<string, number[]>();
    for (const row of rows) {
      for (const slice of this.at(row).slices) {
        if (!slices.has(slice)) slices.set(slice, []);
        slices.get(slice)?.push(row);
      }
    }
    return slices;
  }

  list(rows: number[]): CaseList {
    return { count: rows.length, ids: rows.slice(0, MOST_IDS).map((row) => this.ids[row] ?? "") };
  }
}
