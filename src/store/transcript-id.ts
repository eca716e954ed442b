import type { Verdict } from "../core/trial.ts";

/** A trial's calls, by id within its shard. */
export const transcriptId = {
  step: (row: number, step: number): string => (step === 1 ? `${row}` : `${row}-step${step}`),
  /** `question` is a hash of the request, so that a regrade asks the judge only what it has not answered. */
  judge: (row: number, question: string, asked: number): string => `${row}-judge-${question}-${asked}`,
  rowOf: (id: string): number => Number.parseInt(id, 10),
  isJudge: (id: string): boolean => id.includes("-judge-"),
};

/** Whether any of the entry's replies that a verdict was graded from is not among a shard's `ids`. */
export const lacksReplies = ({ row, calls }: Verdict, ids: Set<string>): boolean =>
  Array.from({ length: calls }, (_, at) => transcriptId.step(row, at + 1)).some((id) => !ids.has(id));
