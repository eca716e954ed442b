import { z } from "zod";
import type { Model } from "../../core/model.ts";
import type { Stop, Usage } from "../../core/reply.ts";
import type { RequestBody, ToolTurn } from "../client.ts";
import { failureOf, parseSuccess } from "./failure.ts";
import type { WireFormat } from "./format.ts";
import { messagesFor, parseArguments } from "./format.ts";
import { lenient, text, tokens } from "./lenient.ts";

const Part = z.object({ type: text, text, thinking: lenient(z.array(z.object({ text }))) });

const Choice = z.object({
  finish_reason: text,
  error: z.unknown().optional(),
  message: z
    .object({
      content: z.union([z.string(), z.array(Part)]).nullish(),
      refusal: text,
      reasoning: text,
      reasoning_content: text,
      tool_calls: z
        .array(z.object({ id: text, function: z.object({ name: z.string(), arguments: z.unknown().optional() }) }))
        .nullish(),
    })
    .nullish(),
});

const ChatUsage = z.object({
  prompt_tokens: tokens,
  completion_tokens: tokens,
  total_tokens: tokens,
  cache_creation_input_tokens: tokens,
  prompt_tokens_details: lenient(z.object({ cached_tokens: tokens, cache_write_tokens: tokens })),
  completion_tokens_details: lenient(z.object({ reasoning_tokens: tokens })),
});

const Completion = z.object({ model: text, choices: z.tuple([Choice], z.unknown()), usage: z.unknown().optional() });
const RawTurn = z.object({ choices: z.tuple([z.object({ message: z.unknown() })], z.unknown()) });

const STOPS = new Map<unknown, Stop>([
  ["stop", "finished"],
  ["eos", "finished"],
  ["tool_calls", "tool-call"],
  ["length", "truncated"],
  ["model_length", "cut-off"],
  ["content_filter", "refused"],
]);

const turnMessages = ({ response, results }: ToolTurn): unknown[] => [
  RawTurn.parse(response).choices[0].message,
  ...results.map(({ id, content }) => ({ role: "tool", tool_call_id: id, content })),
];

function readUsage(block: unknown): Partial<Usage> {
  const usage = ChatUsage.safeParse(block).data ?? {};
  const { prompt_tokens: input, completion_tokens: shown, total_tokens: total = 0 } = usage;
  if (input === undefined || shown === undefined) return {};
  // Some servers bill thinking as output, yet count it only in the total.
  const hidden = Math.max(0, total - input - shown);
  const reasoning = usage.completion_tokens_details?.reasoning_tokens;
  return {
    input,
    output: shown + hidden,
    cacheRead: usage.prompt_tokens_details?.cached_tokens,
    // LiteLLM keeps the Messages API's name for this one.
    cacheWrite: usage.prompt_tokens_details?.cache_write_tokens ?? usage.cache_creation_input_tokens,
    reasoning: hidden > 0 ? reasoning || hidden : reasoning,
  };
}

/** Where servers of this format differ. A model's own `capName` and `developerRole` come first. */
interface Dialect extends Required<Pick<Model, "capName" | "developerRole">> {
  /** Fields that every request holds. */
  fields?: RequestBody;
  rareSampling?: WireFormat["rareSampling"];
}

export const chatFormat = (dialect: Dialect): WireFormat => ({
  path: () => "/chat/completions",
  readUsage,
  stops: STOPS,
  sampling: { temperature: "temperature", top_p: "top_p", effort: "reasoning_effort" },
  rareSampling: { verbosity: "verbosity", ...dialect.rareSampling },
  heeds: ["sendSeed", "capName", "developerRole"],

  build: (model, task) => ({
    model: model.model,
    messages: [...messagesFor(model.developerRole ?? dialect.developerRole, task), ...task.turns.flatMap(turnMessages)],
    [model.capName ?? dialect.capName]: task.maxOutputTokens,
    ...(task.tools.length > 0 && {
      tools: task.tools.map(({ name, description, parameters }) => ({
        type: "function",
        function: { name, description, parameters },
      })),
    }),
    ...(model.sendSeed && { seed: task.seed }),
    ...dialect.fields,
  }),

  read(response) {
    const { model, choices, usage } = parseSuccess(Completion, response);
    const { message, finish_reason: reason, error } = choices[0];
    const stop = message?.refusal ? "refused" : (STOPS.get(reason) ?? "unknown");
    if (error || reason === "error" || (!message && stop !== "refused" && stop !== "truncated")) {
      throw failureOf(200, error ?? "The generation failed.");
    }
    const content = message?.content ?? [];
    const parts: z.infer<typeof Part>[] = typeof content === "string" ? [{ type: "text", text: content }] : content;
    return {
      text: message?.refusal || parts.map((part) => (part.type === "text" ? part.text : "")).join(""),
      thoughts: [
        message?.reasoning || message?.reasoning_content,
        ...parts.flatMap((part) => part.thinking?.map((thought) => thought.text) ?? []),
      ],
      toolCalls: (message?.tool_calls ?? []).map((call, index) => ({
        id: call.id ?? `call_${index}`,
        name: call.function.name,
        arguments: parseArguments(call.function.arguments),
      })),
      stop,
      vendorStop: reason ?? null,
      servedModel: model || null,
      usage,
    };
  },
});
