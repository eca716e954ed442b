import { incumbentOf } from "../../core/entry.ts";
import { Severity } from "../../core/grade.ts";
import { MOST_ANSWER_CHARS } from "../../core/limits.ts";
import type { Stop } from "../../core/reply.ts";
import type { InvalidCause, Verdict } from "../../core/trial.ts";
import { comparesWithExpected } from "../../grading/grader.ts";
import { NO_RECORDED_VERDICT } from "../../grading/grader-error.ts";
import { type FrozenEntry, type Row, rowCount, type Snapshot } from "../../suite/snapshot.ts";
import { CaseTable, interner } from "./case-table.ts";
import { PromptSizes } from "./prompt-sizes.ts";

export type TrialCause = InvalidCause | "rejected-case" | "judge-unreadable" | "verdict-unrecorded" | "not-run";

interface TrialError {
  type: string;
  severity: Severity;
}

/** How a trial ended. Trials that ended alike share one of these. */
export interface Trial {
  status: Verdict["status"];
  cause?: TrialCause;
  /** A failed trial's worst error. */
  error?: TrialError;
  /** All of them, each once. */
  errors?: TrialError[];
  verbatim?: boolean;
  /** It failed only because the right answer was not picked out of the reply. */
  missed?: boolean;
  stop: Stop | null;
  escalated?: boolean;
  replied: boolean;
  served: string[];
  judgeServed: string[];
  variant?: number;
}

const NOT_RUN: Trial = { status: "invalid", cause: "not-run", stop: null, replied: false, served: [], judgeServed: [] };

export const hasRun = (trial: Trial): boolean => trial !== NOT_RUN;

/** The numbers kept of each trial. Costs are in micro-dollars. */
const FIGURES = {
  billed: (verdict) => verdict.cost?.billed,
  uncached: (verdict) => verdict.cost?.uncached,
  judgeBilled: (verdict) => (verdict.judge ? verdict.judge.cost?.billed : 0),
  latencyMs: (verdict) => verdict.latencyMs,
  inputTokens: (verdict) => verdict.usage?.input,
  outputTokens: (verdict) => verdict.usage?.output,
  reasoningTokens: (verdict) => verdict.usage?.reasoning,
  calls: (verdict) => verdict.calls,
  retries: (verdict) => verdict.retries,
  toolCalls: (verdict) => verdict.toolCalls,
  promptTokens: (verdict) => verdict.input?.tokens,
} satisfies Record<string, (verdict: Verdict) => number | null | undefined>;
export type Figure = keyof typeof FIGURES;

const NAMES = Object.keys(FIGURES) as Figure[];
const COSTS: Figure[] = ["billed", "uncached", "judgeBilled"];

/** Some stored causes each cover a second one, which has another fix. */
function causeOf({ cause, failure }: NonNullable<Verdict["invalid"]>): TrialCause {
  if (cause === "provider-error" && failure === "case") return "rejected-case";
  if (cause === "judge-error" && !failure) return "judge-unreadable";
  return cause === "grader-error" && failure === NO_RECORDED_VERDICT ? "verdict-unrecorded" : cause;
}

function trialOf(verdict: Verdict): Trial {
  const failures = verdict.status === "failed" ? verdict.grades.filter((grade) => !grade.pass) : [];
  const severity = Severity.options.findLast((level) => failures.some((grade) => grade.severity === level));
  const worst = failures.find((grade) => grade.severity === severity);
  return {
    status: verdict.status,
    cause: verdict.invalid && causeOf(verdict.invalid),
    error: worst && { type: worst.errorType, severity: worst.severity },
    errors: worst && [
      ...new Map(failures.map(({ errorType: type, severity }) => [`${severity} ${type}`, { type, severity }])).values(),
    ],
    verbatim: verdict.verbatim,
    missed: worst && failures.every((grade) => grade.missed),
    stop: verdict.stop,
    escalated: verdict.escalated,
    replied: verdict.calls > 0,
    served: verdict.served,
    judgeServed: verdict.judge?.served ?? [],
    variant: verdict.variant,
  };
}

/**
 * A run's verdicts, at under 100 bytes each. Every trial has a fixed place, so nothing depends on the order in which
 * they were added. Entries are named by index. Lists of trials go row by row, with a row's seeds together.
 */
export class Results {
  readonly cases: CaseTable;
  readonly promptSizes: PromptSizes;
  readonly incumbent: number;
  verdictCount = 0;
  private readonly rows: number;
  private readonly endings: Trial[];
  private readonly wrongAnswers: (string | undefined)[];
  private readonly columns: Record<Figure, Float32Array | Float64Array>;
  private readonly firstMessages = new Map<string, { place: number; message: string }>();
  private readonly sharedTrial = interner<Trial>();
  private readonly sharedAnswer = interner<string>();

  constructor(readonly snapshot: Snapshot) {
    this.cases = new CaseTable(snapshot);
    this.promptSizes = new PromptSizes(snapshot);
    this.incumbent = snapshot.entries.indexOf(incumbentOf(snapshot));
    this.rows = rowCount(snapshot);
    const size = this.rows * snapshot.entries.length * snapshot.seeds;
    this.endings = new Array(size).fill(NOT_RUN);
    this.wrongAnswers = new Array(size).fill(undefined);
    const column = (name: Figure): Float32Array | Float64Array =>
      new (COSTS.includes(name) ? Float64Array : Float32Array)(size).fill(Number.NaN);
    this.columns = Object.fromEntries(NAMES.map((name) => [name, column(name)])) as typeof this.columns;
  }

  addRow(index: number, row: Row): void {
    this.cases.add(index, row);
    this.promptSizes.add(index, row);
  }

  /** Seeds count from 1. */
  addVerdict(entry: number, seed: number, verdict: Verdict): void {
    const place = this.placeOf(entry, verdict.row) + seed - 1;
    if (this.endings[place] === NOT_RUN) this.verdictCount++;
    this.endings[place] = this.sharedTrial(trialOf(verdict));
    for (const name of NAMES) this.columns[name][place] = FIGURES[name](verdict) ?? Number.NaN;
    const { status, answer, invalid } = verdict;
    const isShort = status === "failed" && answer && answer.length <= MOST_ANSWER_CHARS && this.failedExpected(verdict);
    this.wrongAnswers[place] = isShort ? this.sharedAnswer(answer) : undefined;
    if (!invalid) return;
    const key = `${entry} ${causeOf(invalid)}`;
    const first = this.firstMessages.get(key);
    if (!first || place <= first.place) this.firstMessages.set(key, { place, message: invalid.message });
  }

  entry(index: number): FrozenEntry {
    const entry = this.snapshot.entries[index];
    if (!entry) throw new RangeError(`The run has no entry ${index}.`);
    return entry;
  }

  /** The indexes of the entries, or of those that fit. */
  entries(fits: (entry: FrozenEntry) => boolean = () => true): number[] {
    return this.snapshot.entries.flatMap((entry, index) => (fits(entry) ? [index] : []));
  }

  trials(entry: number, rows: number[]): Trial[] {
    return this.pick(this.endings, entry, rows, new Array(rows.length * this.snapshot.seeds));
  }

  /** These results, had each named entry's invalid trials ended as given. */
  assuming(...endings: [entry: number, status: "passed" | "failed"][]): Results {
    const statuses = new Map(endings);
    const trials: Results["trials"] = (entry, rows) => {
      const status = statuses.get(entry);
      return this.trials(entry, rows).map((trial) =>
        status && trial.status === "invalid" ? { ...trial, status, cause: undefined } : trial,
      );
    };
    return Object.assign(Object.create(this), { trials });
  }

  /** NaN where it is unknown. */
  figures(name: Figure, entry: number, rows: number[]): Float64Array {
    return this.pick(this.columns[name], entry, rows, new Float64Array(rows.length * this.snapshot.seeds));
  }

  /** What each failed trial gave in place of the expected answer, where that was short. */
  answers(entry: number, rows: number[]): (string | undefined)[] {
    return this.pick(this.wrongAnswers, entry, rows, new Array(rows.length * this.snapshot.seeds));
  }

  /** What the entry's first trial that was invalid for this cause said. */
  messageOf(entry: number, cause: TrialCause): string | undefined {
    return this.firstMessages.get(`${entry} ${cause}`)?.message;
  }

  /** Whether the answer that was kept is one that a grader of the suite held against the case's `expected`. */
  private failedExpected({ grades }: Verdict): boolean {
    const grader = this.snapshot.graders[grades.findIndex((grade) => !grade.pass)];
    return grader !== undefined && comparesWithExpected(grader);
  }

  private placeOf(entry: number, row: number): number {
    return (entry * this.rows + row) * this.snapshot.seeds;
  }

  private pick<Value, Into extends Record<number, Value>>(
    column: ArrayLike<Value>,
    entry: number,
    rows: number[],
    into: Into,
  ): Into {
    const target: Record<number, Value> = into;
    const { seeds } = this.snapshot;
    rows.forEach((row, index) => {
      const place = this.placeOf(entry, row);
      for (let seed = 0; seed < seeds; seed++) target[index * seeds + seed] = column[place + seed] as Value;
    });
    return into;
  }
}
