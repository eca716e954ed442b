import { z } from "zod";
import { InputError } from "../core/errors.ts";
import { fieldOf, fold } from "../core/fields.ts";
import { tryJson } from "../core/json.ts";
import type { ToolCall } from "../core/reply.ts";
import type { FileRow } from "../files/file-row.ts";
import { structureIn } from "../files/json.ts";

/** OpenAI says `arguments`, Anthropic `input` and Google `args`. */
const Call = z.object({
  name: z.string(),
  arguments: z.unknown().optional(),
  input: z.unknown().optional(),
  args: z.unknown().optional(),
});
const Calls = z.array(z.union([Call, z.object({ function: Call }).transform((call) => call.function)]));

/** The calls in a row's `toolCalls`, in our shape or a vendor's. Undefined if it has no such field. */
export function recordedCalls({ fields, blank = [], nulls = [] }: FileRow): ToolCall[] | undefined {
  const written = fieldOf(fields, "toolCalls");
  if (written === undefined) return [...blank, ...nulls].some((name) => fold(name) === "toolcalls") ? [] : undefined;
  const calls = Calls.safeParse([typeof written === "string" ? structureIn(written) : written].flat()).data;
  if (!calls) throw new InputError('`toolCalls` must be a list such as [{"name": "find", "arguments": {"id": 7}}].');
  return calls.map((call, index) => {
    const given = call.arguments ?? call.input ?? call.args ?? {};
    const parsed = typeof given === "string" ? tryJson(given) : undefined;
    return { id: `call_${index}`, name: call.name, arguments: parsed ? parsed.value : given };
  });
}
