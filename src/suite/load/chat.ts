import { InputError } from "../../core/errors.ts";
import type { Fields } from "../../core/fields.ts";
import { fieldOf, isFields } from "../../core/fields.ts";
import { Message } from "../../core/prompt.ts";
import { textFields } from "../../files/written.ts";
import { quoted } from "../../text/abridge.ts";

export const isChat = (value: unknown): value is Fields[] =>
  Array.isArray(value) && value.length > 0 && value.every((turn) => isFields(turn) && fieldOf(turn, "role"));

/** Whether a path, URL or data URL is of a file that holds no plain text. */
export const isMedia = (reference: string): boolean =>
  /^data:[\w.+-]+\/[\w.+-]+;base64,/.test(reference) ||
  /\.(pdf|docx?|xlsx?|pptx?|png|jpe?g|gif|webp|bmp|svg|tiff?|ico|avif|hei[cf]|mp[34]|m4[av]|wav|ogg|opus|flac|aac|aiff|wm[av]|webm|mov|avi|mkv)$/i.test(
    reference,
  );

/** OpenAI Evals writes worked examples as system messages with these names. */
const EXAMPLE_ROLES = new Map<unknown, string>([
  ["example_user", "user"],
  ["example_assistant", "assistant"],
]);

export function chatMessages(turns: Fields[]): Message[] {
  return turns.map(textFields).map((turn) => {
    const written = String(fieldOf(turn, "role"));
    const calls = fieldOf(turn, "toolCalls") ?? fieldOf(turn, "functionCall") ?? [];
    if (Object.keys(calls).length > 0 || written === "tool") {
      throw new InputError("A case's messages cannot hold tool calls. Use `toolResults` and a `toolCall` grader.");
    }
    const role = Message.shape.role.safeParse(EXAMPLE_ROLES.get(turn.name) ?? written.trim().toLowerCase()).data;
    if (!role)
      throw new InputError(`The role ${quoted(written)} is not one of ${Message.shape.role.options.join(", ")}.`);
    return { role, content: contentOf(fieldOf(turn, "content")) };
  });
}

function contentOf(content: unknown): string {
  const parts = [content].flat().map((part) => (isFields(part) ? part.text : part));
  if (parts.every((part) => typeof part === "string")) return parts.join("\n");
  throw new InputError("Each message needs text as its `content`. Images, audio and files are not supported.");
}

/** Inspect's multiple choice: the options are lettered, and `target` holds the right letters. */
export function multipleChoice(
  choices: string[],
  target: string | string[] | undefined,
): { options: string; expected: string | undefined } {
  if (choices.length > 26) throw new InputError("`choices` has more options than there are letters.");
  const letters = choices.map((_, index) => String.fromCharCode(65 + index));
  const right = [target ?? []].flat().map((answer) => {
    const letter = letters.find((each) => each === answer.trim().toUpperCase()) ?? letters[choices.indexOf(answer)];
    if (!letter) throw new InputError(`The target ${quoted(answer)} is not among the choices. Give its letter.`);
    return letter;
  });
  const request =
    right.length > 1
      ? "Reply with only the letters of the right choices, in order, with commas and no spaces between them."
      : "Reply with only the letter of the right choice.";
  return {
    options: `${choices.map((choice, index) => `${letters[index]}) ${choice}`).join("\n")}\n\n${request}`,
    expected: right.sort().join(",") || undefined,
  };
}
