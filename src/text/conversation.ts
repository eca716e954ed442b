import type { CaseData } from "../core/case.ts";
import type { Message, Prompt } from "../core/prompt.ts";
import { lastTurn, render } from "./template.ts";

/** What an entry is sent for a case: under its own prompt, else that variant, else the suite's prompt. */
export function conversation(
  settings: { prompt?: Prompt; variants?: Prompt[] },
  entry: { prompt?: Prompt },
  testCase: CaseData,
  variant = 0,
): Message[] {
  return messagesOf(entry.prompt ?? settings.variants?.[variant] ?? settings.prompt, testCase);
}

/** Of a case that is itself a conversation, every turn is sent, and `prompt.user` rewrites the last question. */
export function messagesOf(prompt: Prompt | undefined, testCase: CaseData): Message[] {
  const { input } = testCase;
  const system: Message[] = prompt?.system ? [{ role: "system", content: render(prompt.system, testCase) }] : [];
  const asked = prompt?.user === undefined ? undefined : render(prompt.user, testCase);
  if (Array.isArray(input)) {
    const last = lastTurn(input);
    return [...system, ...input.map((turn) => (turn === last ? { ...turn, content: asked ?? turn.content } : turn))];
  }
  const content = asked ?? input;
  return content === undefined ? system : [...system, { role: "user", content }];
}
