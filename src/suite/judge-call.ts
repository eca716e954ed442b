import { GraderError } from "../grading/grader-error.ts";
import { judgeMessages } from "../grading/judge-protocol.ts";
import type { ModelCall } from "../providers/client.ts";
import { callFor } from "../providers/request.ts";
import { questionOf } from "./question.ts";
import type { Row, Snapshot } from "./snapshot.ts";
/** What the suite's judge is sent about one answer. */
export function judgeCall(snapshot: Snapshot, row: Row, rubric: string, answer: string, seed: number): ModelCall {
  const { judge } = snapshot;
  if (!judge) throw new GraderError("The suite has no judge");
  const reference = [row.expected ?? []].flat().join("\n— or —\n");
  const messages = judgeMessages({ rubric, task: questionOf(snapshot, row), reference, answer });
  return callFor(judge, { messages, tools: [], turns: [], maxOutputTokens: judge.maxOutputTokens, seed });
}
