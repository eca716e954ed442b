import { conversation } from "../text/conversation.ts";
import type { Row, Snapshot } from "./snapshot.ts";

/** A case as the judge and the explorer show it: the same for every entry, and without the suite's system prompt. */
export function questionOf(snapshot: Snapshot, row: Row): string {
  const user = (snapshot.variants?.[0] ?? snapshot.prompt)?.user;
  const messages = conversation({ prompt: { user } }, {}, row);
  const [only] = messages;
  return only && messages.length === 1
    ? only.content
    : messages.map(({ role, content }) => `${role}: ${content}`).join("\n\n");
}
