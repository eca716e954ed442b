import type { CaseData } from "../../core/case.ts";
import { hasArguments } from "../../core/json.ts";
import type { Tool } from "../../core/prompt.ts";
import type { ToolCall } from "../../core/reply.ts";
import { modelMistakes } from "../../providers/check-model.ts";
import { apiOf } from "../../providers/lookup.ts";
import { paramsOf } from "../../providers/params.ts";
import { callFor, modelIdentity } from "../../providers/request.ts";
import { defineEntryKind } from "../kind.ts";

function toolResult(call: ToolCall, tools: Tool[], { toolResults }: CaseData): string {
  const canned = toolResults?.find(
    ({ name, arguments: wanted }) =>
      name === call.name && hasArguments(call.arguments, wanted ?? {}, { mayBeQuoted: true }),
  );
  const result = canned ? canned.result : tools.find(({ name }) => name === call.name)?.result;
  if (result === undefined) return `Error: ${call.name} has no result for these arguments.`;
  return typeof result === "string" ? result : JSON.stringify(result);
}

/** A model that bakeoff calls, in a loop with the suite's tools. */
export const model = defineEntryKind({
  keys: {},
  mistakes: modelMistakes,
  identity: (entry) => ({ model: modelIdentity(entry) }),
  prompted: true,
  paid: true,
  direct: true,
  describe: (entry, maxOutputTokens) => ({ api: apiOf(entry), params: paramsOf(entry, maxOutputTokens) }),
  advice: { raiseCap: "Raise `maxOutputTokens` and run again", addSeeds: "Set" },

  async *respond(trial) {
    const task = trial.task();
    for (let step = 1; step <= trial.maxSteps; step++) {
      const transcript = await trial.reply(step, { call: callFor(trial.entry, task) });
      if (transcript) yield transcript;
      if (transcript?.reply.stop !== "tool-call") return;
      const results = transcript.reply.toolCalls.map((call) => ({
        id: call.id,
        content: toolResult(call, task.tools, trial.case),
      }));
      task.turns.push({ response: transcript.response, results });
    }
  },
});
