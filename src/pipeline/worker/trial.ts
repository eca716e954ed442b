import { hash } from "node:crypto";
import type { Grade } from "../../core/grade.ts";
import type { RecordedOutput, Stop } from "../../core/reply.ts";
import type { InvalidCause, Transcript, Verdict } from "../../core/trial.ts";
import { MICROS_PER_USD } from "../../core/trial.ts";
import { kindOf } from "../../entries/entry.ts";
import type { CheckResult, Subject } from "../../grading/definition.ts";
import { grade } from "../../grading/grade.ts";
import { typeOf } from "../../grading/grader.ts";
import { GraderError } from "../../grading/grader-error.ts";
import { rulingIn } from "../../grading/judge-protocol.ts";
import type { ModelCall } from "../../providers/client.ts";
import { ProviderError } from "../../providers/client.ts";
import { pricedAt } from "../../providers/pricing/cost.ts";
import { transcriptId } from "../../store/transcript-id.ts";
import { gradersOf } from "../../suite/case.ts";
import { judgeCall } from "../../suite/judge-call.ts";
import type { FrozenEntry, Row, Snapshot } from "../../suite/snapshot.ts";
import { taskFor } from "../../suite/task.ts";
import { clip, oneLine } from "../../text/abridge.ts";
import { measure } from "./measure.ts";
import type { ReplySource } from "./reply-sources.ts";

const JUDGE_TRIES = 3;
const SHORTEST_PROSE = 9;

export interface TrialInput {
  snapshot: Snapshot;
  entry: FrozenEntry;
  seed: number;
  index: number;
  row: Row;
  variant: number | undefined;
  recorded: RecordedOutput | undefined;
}

class NoVerdict extends Error {
  constructor(readonly invalid: NonNullable<Verdict["invalid"]>) {
    super(invalid.message);
  }
}

const noVerdict = (cause: InvalidCause, message: string, failure?: string): NoVerdict =>
  new NoVerdict({ cause, message: clip(message, 400), failure });

const invalidAs =
  (cause: InvalidCause) =>
  (error: unknown): never => {
    throw error instanceof ProviderError ? noVerdict(cause, error.message, error.kind) : error;
  };

/** Ends that the harness's caps brought about: invalid, unless the plan counts them as failures. */
const CAPPED: Partial<Record<Stop, { cause: InvalidCause; message: string }>> = {
  truncated: { cause: "truncated", message: "The reply was cut off by the token cap." },
  "tool-call": { cause: "step-limit", message: "It was still calling tools at the cap on steps." },
};

/** Has the entry respond, adding each of its calls to `calls`, and returns the last. */
async function generate(trial: TrialInput, replies: ReplySource, calls: Transcript[]): Promise<Transcript> {
  const { snapshot, entry, seed, index, row, variant, recorded } = trial;
  const batchable = !gradersOf(snapshot, row).some((grader) => typeOf(grader).timed);
  const responses = kindOf(entry).respond({
    entry,
    case: row,
    recorded,
    maxSteps: snapshot.maxSteps,
    task: () => taskFor(snapshot, entry, row, seed, variant),
    reply: (step, from) =>
      replies({ ...from, id: transcriptId.step(index, step), batchable }).catch(invalidAs("provider-error")),
  });
  for await (const transcript of responses) calls.push(pricedAt(transcript, entry));
  const last = calls.at(-1);
  if (!last) throw noVerdict("missing", "There is no recorded output for this case and seed.");
  return last;
}

/** A reply with no verdict is asked for again. Stored ones do not count as tries, so a resume asks afresh. */
async function judge(index: number, call: ModelCall, replies: ReplySource, calls: Transcript[]): Promise<CheckResult> {
  const question = hash("sha256", JSON.stringify([call.model.provider, call.body])).slice(0, 16);
  for (let asked = 1, tries = 0; tries < JUDGE_TRIES; asked++) {
    const id = transcriptId.judge(index, question, asked);
    const stored = await replies({ id });
    if (!stored) tries++;
    const transcript = stored ?? (await replies({ id, call }).catch(invalidAs("judge-error")));
    if (transcript) calls.push(pricedAt(transcript, call.model));
    const ruling = transcript && rulingIn(transcript.reply);
    if (ruling) return ruling;
  }
  const last = calls.at(-1)?.reply;
  const advice = last?.stop === "truncated" ? " Its `maxOutputTokens` may be too low." : "";
  throw noVerdict(
    "judge-error",
    `The judge gave no verdict in ${JUDGE_TRIES} tries.${advice} Its last reply (${last?.stop}): ${JSON.stringify(clip(last?.text ?? "", 240))}.`,
  );
}

const failedAt = (errorType: string, reason: string): Grade[] => [
  { grader: "stop", pass: false, errorType, severity: "major", reason },
];

type Grading = Pick<Verdict, "grades" | "answer" | "escalated">;

async function gradeReply({ snapshot, row }: TrialInput, { reply }: Transcript, subject: Subject): Promise<Grading> {
  // Only some vendors flag a refusal, so its words are graded as they would be from any other.
  const refused = reply.stop === "refused";
  if (refused && reply.text.trim() === "") return { grades: failedAt("refusal", "The model refused."), answer: null };
  const capped = CAPPED[reply.stop];
  if (capped && snapshot.decision.truncation === "fail")
    return { grades: failedAt(capped.cause, capped.message), answer: null };
  if (capped) throw noVerdict(capped.cause, capped.message);
  if (reply.stop !== "finished" && !refused) {
    throw noVerdict(
      reply.stop === "cut-off" ? "cut-off" : "unknown-stop",
      `The reply ended with "${reply.vendorStop}".`,
    );
  }
  const results = [];
  for (const grader of gradersOf(snapshot, row)) results.push(await grade(grader, subject));
  const answer = (results.find((result) => !result.grade.pass) ?? results[0])?.answer ?? null;
  return {
    grades: results.map(({ grade }) => (refused && !grade.pass ? { ...grade, errorType: "refusal" } : grade)),
    answer: answer && clip(answer, 80),
    escalated: snapshot.escalation && (await grade(snapshot.escalation, subject)).grade.pass,
  };
}

/** Short answers, which right replies match as a matter of course, are not marked. */
const isVerbatim = (reply: string | undefined, { expected }: Row): boolean =>
  typeof expected === "string" &&
  expected.length >= SHORTEST_PROSE &&
  reply !== undefined &&
  oneLine(reply) === oneLine(expected);

/** Takes one trial from its case to its verdict. */
export async function runTrial(trial: TrialInput, replies: ReplySource): Promise<Verdict> {
  const { row } = trial;
  const calls: Transcript[] = [];
  const judgeCalls: Transcript[] = [];
  const verdict = (outcome: Grading & Pick<Verdict, "status" | "invalid">): Verdict => ({
    version: 1,
    row: trial.index,
    variant: trial.variant,
    ...outcome,
    verbatim: isVerbatim(calls.at(-1)?.reply.text, row) || undefined,
    ...measure(calls, judgeCalls),
  });
  try {
    const last = await generate(trial, replies, calls);
    const { latencyMs, cost } = measure(calls, []);
    const toolCalls = trial.entry.recorded
      ? (trial.recorded?.toolCalls ?? null)
      : calls.flatMap(({ reply }) => reply.toolCalls);
    const grading = await gradeReply(trial, last, {
      case: row,
      output: last.reply.text,
      answerSet: trial.snapshot.labels ?? [],
      toolCalls,
      latencyMs,
      costUsd: cost && cost.uncached / MICROS_PER_USD,
      judge: (rubric, answer) =>
        judge(trial.index, judgeCall(trial.snapshot, row, rubric, answer, trial.seed, toolCalls), replies, judgeCalls),
    });
    return verdict({ status: grading.grades.every(({ pass }) => pass) ? "passed" : "failed", ...grading });
  } catch (error) {
    const cause = error instanceof GraderError ? noVerdict("grader-error", error.message, error.failure) : error;
    if (!(cause instanceof NoVerdict)) throw error;
    return verdict({ status: "invalid", invalid: cause.invalid, grades: [], answer: null });
  }
}
