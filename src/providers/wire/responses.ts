import { z } from "zod";
import type { Message } from "../../core/prompt.ts";
import type { Stop, Usage } from "../../core/reply.ts";
import type { ToolTurn } from "../client.ts";
import { failureOf, parseSuccess } from "./failure.ts";
import type { WireFormat } from "./format.ts";
import { messagesFor, parseArguments } from "./format.ts";
import { lenient, text, tokens } from "./lenient.ts";

const Part = z.object({ type: text, text, refusal: text });

const Item = z.object({
  type: z.string(),
  phase: text,
  content: z.array(Part).nullish(),
  summary: lenient(z.array(Part)),
  call_id: text,
  name: text,
  arguments: z.unknown().optional(),
});
type Item = z.infer<typeof Item>;

const ResponseUsage = z.object({
  input_tokens: tokens,
  output_tokens: tokens,
  input_tokens_details: lenient(
    z.object({
      cached_tokens: tokens,
      cache_write_tokens: tokens,
      cache_write_tokens_details: lenient(z.object({ ttl_12h_tokens: tokens })),
    }),
  ),
  output_tokens_details: lenient(z.object({ reasoning_tokens: tokens })),
});

const ModelResponse = z.object({
  model: text,
  status: text,
  incomplete_details: lenient(z.object({ reason: text })),
  output: z.array(Item),
  usage: z.unknown().optional(),
});
const RawTurn = z.object({ output: z.array(z.unknown()) });

/** By the reason for an incomplete response, or else by its status. */
const STOPS = new Map<unknown, Stop>([
  ["completed", "finished"],
  ["max_output_tokens", "truncated"],
  ["content_filter", "refused"],
  ["incomplete", "cut-off"],
  ["cancelled", "cut-off"],
  ["queued", "cut-off"],
  ["in_progress", "cut-off"],
]);

/** With `store: false` the vendor remembers nothing, so reasoning items go back whole, encrypted content included. */
const turnItems = ({ response, results }: ToolTurn): unknown[] => [
  ...RawTurn.parse(response).output,
  ...results.map(({ id, content }) => ({ type: "function_call_output", call_id: id, output: content })),
];

/** The type is optional, but llama.cpp cannot read an assistant's turn without it. */
const asItem = (message: Message): object => (message.role === "assistant" ? { type: "message", ...message } : message);

const isAnswer = (item: Item): boolean => item.type === "message" && item.phase !== "commentary";
const isThought = (item: Item): boolean => item.type === "reasoning" || item.phase === "commentary";
const partsOf = (item: Item): z.infer<typeof Part>[] => [...(item.summary ?? []), ...(item.content ?? [])];

function readUsage(block: unknown): Partial<Usage> {
  const usage = ResponseUsage.safeParse(block).data ?? {};
  const cache = usage.input_tokens_details;
  return {
    input: usage.input_tokens,
    output: usage.output_tokens,
    cacheRead: cache?.cached_tokens,
    cacheWrite: cache?.cache_write_tokens,
    cacheWriteLong: cache?.cache_write_tokens_details?.ttl_12h_tokens,
    reasoning: usage.output_tokens_details?.reasoning_tokens,
  };
}

/** A model's own `developerRole` comes before the dialect's. */
export const responsesFormat = (dialect: { developerRole: boolean }): WireFormat => ({
  path: () => "/responses",
  readUsage,
  stops: STOPS,
  sampling: { temperature: "temperature", top_p: "top_p", effort: "reasoning.effort" },
  rareSampling: { verbosity: "text.verbosity", reasoning_mode: "reasoning.mode" },
  heeds: ["developerRole"],

  build: (model, task) => ({
    model: model.model,
    input: [
      ...messagesFor(model.developerRole ?? dialect.developerRole, task).map(asItem),
      ...task.turns.flatMap(turnItems),
    ],
    max_output_tokens: task.maxOutputTokens,
    ...(task.tools.length > 0 && {
      // Only this API enforces the schema unless told not to, which would be a different task.
      tools: task.tools.map(({ name, description, parameters }) => ({
        type: "function",
        name,
        description,
        parameters,
        strict: false,
      })),
    }),
    store: false,
  }),

  read(response) {
    const { model, status, incomplete_details: details, output, usage } = parseSuccess(ModelResponse, response);
    if (status === "failed") throw failureOf(200, "The generation failed.");
    const refused = output.some((item) => item.content?.some((part) => part.type === "refusal"));
    return {
      text: output
        .filter(isAnswer)
        .flatMap(partsOf)
        .map((part) => part.refusal ?? part.text)
        .join(""),
      thoughts: output
        .filter(isThought)
        .flatMap(partsOf)
        .map((part) => part.text),
      toolCalls: output
        .filter((item) => item.type === "function_call")
        .map((call) => ({ id: call.call_id ?? "", name: call.name ?? "", arguments: parseArguments(call.arguments) })),
      stop: refused ? "refused" : (STOPS.get(details?.reason) ?? STOPS.get(status) ?? "unknown"),
      vendorStop: details?.reason ?? status ?? null,
      servedModel: model || null,
      usage,
    };
  },
});
