import { z } from "zod";
import { withThinkingApart } from "./thinking.ts";

/** Token counts under one rule for all vendors: `input` includes the cached tokens, `output` the reasoning. */
export const Usage = z.object({
  input: z.number(),
  output: z.number(),
  cacheRead: z.number().optional(),
  /** Includes `cacheWriteLong`. */
  cacheWrite: z.number().optional(),
  cacheWriteLong: z.number().optional(),
  reasoning: z.number().optional(),
});
export type Usage = z.infer<typeof Usage>;

/** `truncated` is the output cap; `cut-off` is any other early end, such as a full context window. */
export const Stop = z.enum(["finished", "tool-call", "truncated", "cut-off", "refused", "unknown"]);
export type Stop = z.infer<typeof Stop>;

/** `arguments` is the parsed JSON, or the model's text where that was not JSON. */
export const ToolCall = z.object({ id: z.string(), name: z.string(), arguments: z.unknown() });
export type ToolCall = z.infer<typeof ToolCall>;

/** An earlier release may have stored thinking in the text, so it is taken out whenever a reply is read. */
export const Reply = z
  .object({
    /** The final answer alone. */
    text: z.string(),
    /** Thinking and commentary: stored, never graded. */
    thinking: z.string().optional(),
    toolCalls: z.array(ToolCall),
    stop: Stop,
    vendorStop: z.string().nullable(),
    servedModel: z.string().nullable(),
    usage: Usage.nullable(),
  })
  .overwrite(withThinkingApart);
export type Reply = z.infer<typeof Reply>;

export const RecordedOutput = z.object({
  row: z.int(),
  output: z.string(),
  stop: Stop.exclude(["tool-call", "unknown"]),
  usage: Usage.optional(),
  latencyMs: z.number().optional(),
  /** Absent means unknown. They are read only for a suite that grades them. */
  toolCalls: z.array(ToolCall).optional(),
});
export type RecordedOutput = z.infer<typeof RecordedOutput>;
