import type { CheckResult } from "../../grading/definition.ts";
import { grade } from "../../grading/grade.ts";
import type { Grader } from "../../grading/grader.ts";
import { GraderError } from "../../grading/grader-error.ts";
import { conversation } from "../../text/conversation.ts";
import { gradersOf } from "../case.ts";
import type { Settings } from "../settings.ts";
import type { KeptRow, Row, Snapshot } from "../snapshot.ts";

/** Cases are shuffled, so the first few stand for all. */
const CASES_TRIED = 40;

const firstAnswer = ({ expected }: Row): string | undefined => [expected ?? []].flat()[0];

/** Replies that answer nothing. One is undefined where the suite offers none. */
const DECOYS: Record<string, (row: Row, others: Row[], settings: Settings) => string | undefined> = {
  "an empty reply": () => "",
  "another case's answer": (row, others) =>
    others.map(firstAnswer).find((answer) => answer !== undefined && ![row.expected].flat().includes(answer)),
  "the prompt echoed": (row, _, settings) =>
    conversation(settings, {}, row)
      .map(({ content }) => content)
      .join("\n\n"),
};

async function passes(graders: Grader[], row: Row, output: string): Promise<boolean> {
  // The judge is not paid to read decoys, and is taken to fail them.
  const judge = async (): Promise<CheckResult> => ({ pass: false, reason: "", unreadable: true });
  const subject = { case: row, output, answerSet: [], toolCalls: [], latencyMs: 0, costUsd: 0, judge };
  for (const grader of graders) {
    // Junk in the right wrapper is junk too, so the decoy stands for what was extracted.
    if (!(await grade({ ...grader, extract: undefined }, subject)).grade.pass) return false;
  }
  return true;
}

/** The decoy that the graders pass most often on these capability cases, if they pass any. */
export async function bestDecoy(settings: Settings, capability: KeptRow[]): Promise<Snapshot["decoy"]> {
  const rows = capability.slice(0, CASES_TRIED).map((row) => row.whole());
  let best: Snapshot["decoy"];
  for (const [what, replyTo] of Object.entries(DECOYS)) {
    let passed = 0;
    try {
      for (const [at, row] of rows.entries()) {
        const reply = replyTo(row, [...rows.slice(at + 1), ...rows.slice(0, at)], settings);
        if (reply !== undefined && (await passes(gradersOf(settings, row), row, reply))) passed++;
      }
    } catch (error) {
      // A script that throws or hangs on such a reply does not pass it, and need not be tried again.
      if (!(error instanceof GraderError)) throw error;
    }
    const passRate = passed / rows.length;
    if (passRate > (best?.passRate ?? 0)) best = { what, passRate };
  }
  return best;
}
