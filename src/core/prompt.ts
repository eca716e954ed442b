import { z } from "zod";

export const Prompt = z.strictObject({
  system: z.string().optional().describe("A template, sent before the conversation."),
  user: z.string().min(1).optional().describe("A template. Without it, a case's `input` is the conversation."),
});
export type Prompt = z.infer<typeof Prompt>;

export const Tool = z.strictObject({
  name: z.string().regex(/^[\w-]{1,64}$/, "must be 1 to 64 letters, digits, _ or -."),
  description: z.string().optional(),
  parameters: z.record(z.string(), z.json()).default({ type: "object", properties: {} }),
  result: z.json().optional().describe("Returned where the case has no result of its own."),
});
export type Tool = z.infer<typeof Tool>;

export const Message = z.object({ role: z.enum(["system", "developer", "user", "assistant"]), content: z.string() });
export type Message = z.infer<typeof Message>;

export const isInstruction = ({ role }: { role: string }): boolean => role === "system" || role === "developer";
