import { conversation } from "../text/conversation.ts";
import { promptVariables, variable, variablesIn } from "../text/template.ts";
import type { Row, Snapshot } from "./snapshot.ts";

/** The case's data that reached some entry otherwise than in the question: by another prompt, or from a tool. */
function dataBeside(snapshot: Snapshot, row: Row, user: string | undefined): string[] {
  const prompts = [snapshot.prompt, ...(snapshot.variants ?? []), ...snapshot.entries.map(({ prompt }) => prompt)];
  const shown = variablesIn(user ?? "{{input}}");
  const names = [...new Set(prompts.flatMap(promptVariables))].filter((name) => !shown.includes(name)).sort();
  const results = [...(row.toolResults ?? []), ...snapshot.tools.filter(({ result }) => result !== undefined)];
  return [
    ...names.map((name) => `${name}: ${variable(name, row) ?? ""}`),
    ...results.map((each) => {
      const call = "arguments" in each ? JSON.stringify(each.arguments) : "…";
      return `The tool ${each.name}(${call}) returns: ${typeof each.result === "string" ? each.result : JSON.stringify(each.result)}`;
    }),
  ];
}

/** A case as the judge and the explorer show it: the same for every entry, and without a system prompt's own words. */
export function questionOf(snapshot: Snapshot, row: Row): string {
  const user = (snapshot.variants?.[0] ?? snapshot.prompt)?.user;
  const messages = conversation({ prompt: { user } }, {}, row);
  const turns = messages.map(({ role, content }) => (messages.length === 1 ? content : `${role}: ${content}`));
  const data = dataBeside(snapshot, row, user);
  return [...turns, ...(data.length > 0 ? ["Data given with the task:", ...data] : [])].join("\n\n");
}
