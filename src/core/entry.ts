import { z } from "zod";
import { Name } from "./ids.ts";
import { Model } from "./model.ts";
import { Prompt, Tool } from "./prompt.ts";

export const Role = z.enum(["incumbent", "challenger", "cheap", "baseline"]);
export type Role = z.infer<typeof Role>;

/** What every kind of entry has. Each kind adds keys of its own. */
export const BaseEntry = Model.extend({
  id: Name,
  role: Role.default("challenger"),
  prompt: Prompt.optional().describe("Its own prompt, which makes it a system."),
  tools: z.array(Tool).optional().describe("Its own tools, which make it a system."),
  harness: z.boolean().optional().describe("The endpoint runs its own harness, which makes it a system."),
});
export type BaseEntry = z.infer<typeof BaseEntry>;

export const isChallenger = ({ role }: { role: Role }): boolean => role === "challenger" || role === "cheap";
export const isSystem = (entry: BaseEntry): boolean => Boolean(entry.prompt ?? entry.tools ?? entry.harness);

/** Of a suite or a report, which has exactly one. */
export function incumbentOf<Each extends { role: Role }>({ entries }: { entries: Each[] }): Each {
  const incumbent = entries.find(({ role }) => role === "incumbent");
  if (!incumbent) throw new Error("The suite has no incumbent.");
  return incumbent;
}
