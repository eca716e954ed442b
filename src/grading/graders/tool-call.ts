import { z } from "zod";
import { hasArguments } from "../../core/json.ts";
import type { ToolCall } from "../../core/reply.ts";
import { clip } from "../../text/abridge.ts";
import { render } from "../../text/template.ts";
import { COMMON_KEYS, defineGrader } from "../definition.ts";
import { GraderError } from "../grader-error.ts";
import { undeclaredTool } from "../mistakes.ts";

const textsIn = (value: unknown): string[] =>
  typeof value === "object" ? Object.values(value ?? {}).flatMap(textsIn) : typeof value === "string" ? [value] : [];

const isBroken = ({ arguments: given }: ToolCall): boolean => typeof given === "string" && given.trim() !== "";

export const toolCall = defineGrader({
  schema: z.strictObject({
    type: z.literal("toolCall"),
    ...COMMON_KEYS,
    name: z.string().min(1),
    arguments: z.record(z.string(), z.json()).optional().describe("Each must be passed; text values are templates."),
  }),
  errorType: "tool-call",
  toolCalls: () => "graded",
  templates: (grader) => textsIn(grader.arguments),
  prepare: ({ name }, { tools }) => [undeclaredTool(name, tools) ?? []].flat(),

  grade({ name, arguments: templates = {}, not }, _, subject) {
    if (!subject.toolCalls) throw new GraderError("The tool calls were not recorded");
    const filled = (_: string, value: unknown): unknown =>
      typeof value === "string" ? render(value, subject.case) : value;
    const wanted = JSON.parse(JSON.stringify(templates), filled);
    const calls = subject.toolCalls.filter((call) => call.name === name);
    // A call that no program could carry out is not the one required, but is an attempt at one that is forbidden.
    const right = calls.find((call) => (not || !isBroken(call)) && hasArguments(call.arguments, wanted));
    const shown = right ?? calls.at(-1);
    if (!shown) return { pass: false, reason: `Did not call ${name}.` };
    if (!right && isBroken(shown)) return { pass: false, reason: `Called ${name} with arguments that are not JSON.` };
    const called = `Called ${name} with ${clip(JSON.stringify(shown.arguments), 100)}`;
    return { pass: right !== undefined, reason: right ? `${called}.` : `${called}, not ${JSON.stringify(wanted)}.` };
  },
});
