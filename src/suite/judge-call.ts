import type { ToolCall } from "../core/reply.ts";
import { GraderError } from "../grading/grader-error.ts";
import { judgeMessages } from "../grading/judge-protocol.ts";
import type { ModelCall } from "../providers/client.ts";
import { callFor } from "../providers/request.ts";
import { questionOf } from "./question.ts";
import type { Row, Snapshot } from "./snapshot.ts";

/** Of a suite, as it is written or frozen. */
export const offersTools = (suite: { tools?: unknown[]; entries: ({ tools?: unknown[] } | undefined)[] }): boolean =>
  [suite, ...suite.entries].some((each) => each?.tools?.length);

/** Without the calls' ids, whose form would tell which vendor answered. */
function callsMade(calls: ToolCall[]): string {
  const lines = calls.map(({ name, arguments: given }) => JSON.stringify({ name, arguments: given }));
  return `Tool calls made for this answer, in order:\n${lines.join("\n") || "None."}`;
}

/** What the suite's judge is sent about one answer. `toolCalls` is null where they are not known. */
export function judgeCall(
  snapshot: Snapshot,
  row: Row,
  rubric: string,
  answer: string,
  seed: number,
  toolCalls: ToolCall[] | null = null,
): ModelCall {
  const { judge } = snapshot;
  if (!judge) throw new GraderError("The suite has no judge");
  const reference = [row.expected ?? []].flat().join("\n— or —\n");
  // They go with the task, since in the answer's section a reply could forge them.
  const calls = toolCalls && offersTools(snapshot) ? `\n\n${callsMade(toolCalls)}` : "";
  const messages = judgeMessages({ rubric, task: questionOf(snapshot, row) + calls, reference, answer });
  return callFor(judge, { messages, tools: [], turns: [], maxOutputTokens: judge.maxOutputTokens, seed });
}
