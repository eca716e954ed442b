import { basename, extname } from "node:path";
import { InputError } from "../../../core/errors.ts";
import type { Fields } from "../../../core/fields.ts";
import { isFields } from "../../../core/fields.ts";
import type { Message, Prompt } from "../../../core/prompt.ts";
import { structureIn } from "../../../files/json.ts";
import { readText } from "../../../files/text.ts";
import { readDocument } from "../../../files/yaml.ts";
import { chatMessages, isChat } from "../../../suite/load/chat.ts";
import { hasLogic } from "../../../suite/load/promptfoo-text.ts";
import { literal } from "../../../text/template.ts";
import { listOf } from "../expect-shape.ts";
import type { Notes } from "../notes.ts";
import { type ConfigFiles, isFileRef, isOpaque } from "./files.ts";

/** The contents of its messages are templates. */
export interface ChatPrompt {
  label: string | undefined;
  messages: Message[];
}

/** An unclosed tag runs to the end, which keeps the search linear. */
const NUNJUCKS =
  /\{%-?\s*raw\s*-?%\}(.*?)(?:\{%-?\s*endraw\s*-?%\}|$)|\{#.*?(?:#\}|$)|\{%.*?(?:%\}|$)|\{\{.*?(?:\}\}|$)/gs;
const PROMPT_ADVICE = "Some prompts are missing from the suite. Write them in, or do without.";

export const notePromptLoss = (loss: string, place: string | undefined, notes: Notes): void =>
  notes.addChange(loss, PROMPT_ADVICE, place);

/** Logic is left as a variable that no case has, so that it cannot reach a model as text. */
function templateOf(nunjucks: string, place: string, notes: Notes): string {
  return nunjucks.replace(NUNJUCKS, (tag, raw: string | undefined) => {
    if (raw !== undefined) return literal(raw);
    if (tag.startsWith("{#")) return tag.endsWith("#}") ? "" : tag;
    if (tag.endsWith("}}") && !hasLogic(tag)) return tag;
    notes.addChange("Nunjucks logic, filters and globals.", "Replace Nunjucks with plain {{variables}}.", place);
    return tag.startsWith("{%") ? `{${tag}}` : tag;
  });
}

/** A prompt is one user message, unless it is a JSON list of messages. Undefined if those hold more than text. */
export function messagesIn(prompt: unknown): Message[] | undefined {
  const turns = typeof prompt === "string" ? structureIn(prompt) : prompt;
  if (!isChat(turns)) return [{ role: "user", content: typeof prompt === "string" ? prompt : JSON.stringify(prompt) }];
  try {
    return chatMessages(turns);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** promptfoo sends a prompt that reads like this, once it is rendered, as the messages that it spells. */
export const looksLikeChat = (text: string): boolean => /^\s*(\[\s*\{.*"role"|- role:)/s.test(text);

/** Only a system message and a user message fit `prompt`. */
export function promptOf({ messages }: ChatPrompt): Prompt | undefined {
  const roles = messages.map(({ role }) => role).join();
  if (roles === "user") return { user: messages[0]?.content };
  return roles === "system,user" ? { system: messages[0]?.content, user: messages[1]?.content } : undefined;
}

async function promptsInFile(path: string): Promise<unknown[]> {
  const text = await readText(path);
  if (/\.ya?ml$/i.test(path)) return [(await readDocument(path)).value];
  const separator = { ".txt": /^[ \t]*---[ \t]*$/m, ".jsonl": "\n" }[extname(path).toLowerCase()];
  return separator ? text.split(separator).flatMap((part) => part.trim() || []) : [text];
}

const namesFile = (text: string): boolean =>
  isFileRef(text) || /^[^\n{]+\.(txt|md|j2|jsonl?|ya?ml|csv)$/i.test(text) || (!/\s/.test(text) && isOpaque(text));

/**
 * Its forms: a text or a file, `{ id | raw, label }`, a list of those, or `{ [file]: label }`.
 * `prefix` and `suffix` are options of the default test.
 */
export async function readPrompts(
  source: unknown,
  { prefix, suffix }: Fields,
  files: ConfigFiles,
  notes: Notes,
): Promise<ChatPrompt[]> {
  const items = isFields(source) ? Object.entries(source).map(([raw, label]) => ({ raw, label })) : listOf(source);
  const prompts: ChatPrompt[] = [];
  for (const [index, item] of items.entries()) {
    const place = `prompt ${index + 1}`;
    const fields = isFields(item) ? item : { raw: item };
    const raw = fields.raw ?? fields.id;
    const label = typeof fields.label === "string" ? fields.label : undefined;
    notes.addUnhandled(fields, { handled: ["id", "raw", "label", "display"] }, "The prompt key", place);

    const found: { label: string | undefined; prompt: unknown }[] = [];
    if (typeof raw !== "string") notePromptLoss("Prompts that are neither text nor a file.", place, notes);
    else if (
      /^(?!file:)[a-z]+:\/\/\S+$|^exec:/.test(raw) ||
      (namesFile(raw) && (isOpaque(raw) || /\.csv$/i.test(raw)))
    ) {
      notePromptLoss("Prompts from code, a service or a CSV file.", place, notes);
    } else if (!namesFile(raw)) found.push({ label, prompt: raw });
    else {
      for (const path of await files.paths(raw)) {
        const name = label ?? basename(path, extname(path));
        for (const prompt of await promptsInFile(path)) found.push({ label: name, prompt });
      }
    }

    for (const { label, prompt } of found) {
      const whole =
        prefix || suffix
          ? [prefix, typeof prompt === "string" ? prompt : JSON.stringify(prompt), suffix].join("")
          : prompt;
      const turns = messagesIn(whole);
      // Logic between the messages of a chat makes it no JSON until it is rendered.
      const unparsed = turns?.length === 1 && looksLikeChat(turns[0]?.content ?? "");
      if (!turns || unparsed || turns.some(({ content }) => isFileRef(content))) {
        notePromptLoss("Chat prompts that are not a plain JSON or YAML list of text messages.", place, notes);
        continue;
      }
      const messages = turns.map(({ role, content }) => ({ role, content: templateOf(content, place, notes) }));
      prompts.push({ label, messages });
    }
  }
  return prompts;
}
