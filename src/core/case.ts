import { z } from "zod";
import { Message } from "./prompt.ts";

/** The first one whose name fits, and whose `arguments` were all passed, answers a call. */
export const ToolResult = z.strictObject({
  name: z.string(),
  arguments: z.record(z.string(), z.json()).optional(),
  result: z.json(),
});

/** A case without its graders: all that a template or a grader may read. Scalars are text, as they were written. */
export const CaseData = z.object({
  id: z.string(),
  input: z.union([z.string(), z.array(Message)]).optional(),
  expected: z.union([z.string(), z.array(z.string())]).optional(),
  /** Absent means untagged, which counts as `capability`. */
  kind: z.enum(["capability", "regression"]).optional(),
  boundTo: z.string().optional(),
  slices: z.array(z.string()).optional(),
  cluster: z.string().optional(),
  toolResults: z.array(ToolResult).optional(),
  /** All other fields, among them `incident`, `fix` (the prompt fix that it came with) and `labelledBy`. */
  vars: z.record(z.string(), z.unknown()).optional(),
});
export type CaseData = z.infer<typeof CaseData>;
