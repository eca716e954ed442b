import type { Entry } from "../entries/entry.ts";
import type { Task } from "../providers/client.ts";
import { conversation } from "../text/conversation.ts";
import type { Row, Snapshot } from "./snapshot.ts";
/** What a prompted entry is asked for a case, before any tool has answered. */
export const taskFor = (snapshot: Snapshot, entry: Entry, row: Row, seed: number, variant?: number): Task => ({
  messages: conversation(snapshot, entry, row, row.variant ?? variant),
  tools: entry.tools ?? snapshot.tools,
  turns: [],
  maxOutputTokens: snapshot.maxOutputTokens ?? 0,
  seed,
});
