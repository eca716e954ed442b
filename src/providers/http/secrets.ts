import { isObject } from "../../core/json.ts";
import type { Endpoint } from "./endpoint.ts";

const HIDDEN = "[redacted]";

/** Hides the keys and header values that a server echoes. */
export interface Secrets {
  /** For a raw body, which stays valid JSON. `sent` is the body of its request. */
  hideInReply(text: string, sent?: string | Buffer): string;
  /** Nobody grades a message, so here an ordinary word goes too. */
  hideInMessage(text: string): string;
  /** So it does in the fields where a gateway tells of the call, beside the answer. Changes `reply` in place. */
  hideInRemarks(reply: unknown): void;
}

/**
 * A dummy key such as `test`, or a header such as `X-Env: production`, may well be part of an answer: so may any
 * words, a number or a date, and whatever is very short.
 */
const isOrdinary = (value: string): boolean =>
  value.length < 6 ||
  /^[\d.-]{1,10}$/.test(value) ||
  value.split(" ").every((word) => /^([A-Za-z][a-z]{0,10}|[A-Z]{1,11})$/.test(word));

/** Anything longer is no part of another word by chance. */
const MOST_BY_CHANCE = 11;
const SHORTEST_IN_MESSAGE = 3;

/** Of a reply's top level. No API puts its answer in such a field. */
const REMARK = /error|warning|echo|debug|header|auth|key|token|request|received|gateway|meta/i;

function changeTexts(holder: Record<string, unknown>, name: string, change: (text: string) => string): void {
  const value = holder[name];
  if (typeof value === "string") holder[name] = change(value);
  else if (isObject(value)) for (const inner of Object.keys(value)) changeTexts(value, inner, change);
}

/** The value as it is, in a URL, or under any depth of JSON's escapes. */
function spellingsOf(value: string): string {
  const spell = (character: string): string => {
    const hex = character.charCodeAt(0).toString(16).padStart(2, "0");
    const code = hex.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
    return `(?:${'/"\\'.includes(character) ? "\\\\{0,7}" : ""}\\x${hex}|\\\\{1,4}u00${code}|%${code})`;
  };
  const pattern = [...value].map(spell).join("");
  return value.length > MOST_BY_CHANCE ? pattern : `(?<=^|[^A-Za-z0-9\\\\]|\\\\[nrt])${pattern}(?![A-Za-z0-9])`;
}

const anyCase = (name: string): string =>
  name.replace(/[a-z]|[-_]/g, (letter) => (/[a-z]/.test(letter) ? `[${letter}${letter.toUpperCase()}]` : "[-_ ]?"));

/** What marks the next word as a credential: `Bearer `, `x-api-key: `, `"x-team":"`. A bare JSON number cannot be hidden. */
function labelsOf(headers: string[]): string {
  const names = ["api-key", "authorization", ...headers].map(anyCase).join("|");
  return `(?:Bearer |Basic |(?:${names})(?: ?[:=] ?|\\\\*["'] ?: ?\\[?\\\\*["']))`;
}

export function secretsOf({ keys, headers }: Pick<Endpoint, "keys" | "headers">): Secrets {
  const credentials = Object.values(headers).map((value) => value.replace(/^(Bearer|Basic|Token) +/i, ""));
  const cookies = Object.entries(headers).flatMap(([name, value]) =>
    /^cookie$/i.test(name) ? value.split(";").map((cookie) => cookie.replace(/^[^=]*=/, "").trim()) : [],
  );
  const labels = labelsOf(Object.keys(headers));
  // The longest first, in case one holds another.
  const secrets = [...new Set([...keys, ...credentials, ...cookies.filter((value) => !isOrdinary(value))])]
    .filter(Boolean)
    .sort((one, other) => other.length - one.length)
    .map((value) => ({
      value,
      anywhere: new RegExp(`(?<!":\\s?)${spellingsOf(value)}`, "g"),
      labelled: new RegExp(`(${labels})${spellingsOf(value)}`, "g"),
      ordinary: isOrdinary(value),
    }));
  const hideInMessage = (text: string): string =>
    secrets
      .filter(({ value }) => value.length >= SHORTEST_IN_MESSAGE)
      .reduce((clean, { anywhere }) => clean.replace(anywhere, HIDDEN), text)
      // OpenAI echoes a key's two ends.
      .replace(/\bsk-[\w*-]{8,}/g, HIDDEN);
  return {
    hideInReply: (text, sent) =>
      secrets.reduce((clean, { value, anywhere, labelled, ordinary }) => {
        if (clean.search(anywhere) < 0) return clean;
        // What the request's body holds, such as a model's name, is stored in any case, and may be the right answer.
        return ordinary || sent?.includes(value)
          ? clean.replace(labelled, `$1${HIDDEN}`)
          : clean.replace(anywhere, HIDDEN);
      }, text),
    hideInMessage,
    hideInRemarks(reply) {
      if (!isObject(reply)) return;
      for (const name of Object.keys(reply)) if (REMARK.test(name)) changeTexts(reply, name, hideInMessage);
    },
  };
}
