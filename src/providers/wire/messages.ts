import { z } from "zod";
import { isInstruction } from "../../core/prompt.ts";
import type { Stop, Usage } from "../../core/reply.ts";
import type { ToolTurn } from "../client.ts";
import { parseSuccess } from "./failure.ts";
import type { WireFormat } from "./format.ts";
import { lenient, text, tokens } from "./lenient.ts";

const Block = z.object({ type: z.string(), text, thinking: text, id: text, name: text, input: z.unknown().optional() });

const MessageUsage = z.object({
  input_tokens: tokens,
  output_tokens: tokens,
  cache_read_input_tokens: tokens,
  cache_creation_input_tokens: tokens,
  cache_creation: lenient(z.object({ ephemeral_1h_input_tokens: tokens })),
  output_tokens_details: lenient(z.object({ thinking_tokens: tokens })),
});

const ModelMessage = z.object({
  model: text,
  content: z.array(Block),
  stop_reason: text,
  usage: z.unknown().optional(),
});
const RawTurn = z.object({ content: z.array(z.unknown()) });
const BlankText = z.object({ type: z.literal("text"), text: z.string().regex(/^\s*$/) });

const STOPS = new Map<unknown, Stop>([
  ["end_turn", "finished"],
  ["stop_sequence", "finished"],
  ["tool_use", "tool-call"],
  ["max_tokens", "truncated"],
  ["refusal", "refused"],
  ["model_context_window_exceeded", "cut-off"],
  ["schema_enforcement_failed", "cut-off"],
  ["pause_turn", "cut-off"],
  ["server_timeout", "cut-off"],
  ["compaction", "cut-off"],
]);

/** Thinking blocks are signed, so they go back exactly as they came. The API writes blank text, but refuses to read it. */
const turnMessages = ({ response, results }: ToolTurn): unknown[] => [
  {
    role: "assistant",
    content: RawTurn.parse(response).content.filter((block) => !BlankText.safeParse(block).success),
  },
  { role: "user", content: results.map(({ id, content }) => ({ type: "tool_result", tool_use_id: id, content })) },
];

function readUsage(block: unknown): Partial<Usage> {
  const usage = MessageUsage.safeParse(block).data ?? {};
  const { input_tokens: fresh, cache_read_input_tokens: cacheRead, cache_creation_input_tokens: cacheWrite } = usage;
  if (fresh === undefined) return {};
  return {
    // Unlike the other formats', this count leaves out the cached tokens.
    input: fresh + (cacheRead ?? 0) + (cacheWrite ?? 0),
    output: usage.output_tokens,
    cacheRead,
    cacheWrite,
    cacheWriteLong: usage.cache_creation?.ephemeral_1h_input_tokens,
    reasoning: usage.output_tokens_details?.thinking_tokens,
  };
}

export const messagesFormat: WireFormat = {
  path: () => "/v1/messages",
  readUsage,
  stops: STOPS,
  sampling: { effort: "output_config.effort" },
  rareSampling: {},
  heeds: [],

  build(model, task) {
    const instructions = task.messages.filter(isInstruction).map((message) => message.content);
    return {
      model: model.model,
      ...(instructions.length > 0 && { system: instructions.join("\n\n") }),
      messages: [...task.messages.filter((message) => !isInstruction(message)), ...task.turns.flatMap(turnMessages)],
      max_tokens: task.maxOutputTokens,
      ...(task.tools.length > 0 && {
        tools: task.tools.map(({ name, description, parameters }) => ({ name, description, input_schema: parameters })),
      }),
    };
  },

  read(response) {
    const { model, content, stop_reason: reason, usage } = parseSuccess(ModelMessage, response);
    return {
      text: content.map((block) => (block.type === "text" ? block.text : "")).join(""),
      thoughts: content.map((block) => block.thinking),
      toolCalls: content
        .filter((block) => block.type === "tool_use")
        .map((call) => ({ id: call.id ?? "", name: call.name ?? "", arguments: call.input ?? {} })),
      stop: STOPS.get(reason) ?? "unknown",
      vendorStop: reason ?? null,
      servedModel: model || null,
      usage,
    };
  },
};
