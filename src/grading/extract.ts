import { z } from "zod";
import { isObject } from "../core/json.ts";
import { type JsonField, jsonField } from "../text/json-tree.ts";
import { type FoundJson, jsonIn } from "./json.ts";
import { withoutMarkup } from "./markup.ts";
import { checkedPattern, escaped, textsFor } from "./pattern.ts";
import { withTimeLimit } from "./time-limit.ts";

export const Extraction = z.union([
  z.strictObject({ json: z.string().describe('A field of the JSON in the reply, such as "a.b"; "" is all of it.') }),
  z.strictObject({ regex: z.string().describe("The first group of the last match.") }),
]);
export type Extraction = z.infer<typeof Extraction>;

export type Answer = JsonField;

const keyPattern = (key: string): string => `["'“‘]?${escaped(key)}["'”’]?\\s{0,20}:`;

/** What follows it names its field again, or is JSON that cannot be read. So it was a draft. */
function isSuperseded(reply: string, { start, source }: FoundJson, path: string[]): boolean {
  const later = reply.slice(start + source.length);
  const starts = [0, ...jsonIn(later).flatMap((json) => [json.start, json.start + json.source.length]), later.length];
  const prose = starts.flatMap((from, index) => (index % 2 ? [] : later.slice(from, starts[index + 1]))).join(" ");
  const key = path.find((name) => !/^\d+$/.test(name));
  const isNamed = key === undefined ? /\{\s*\w+\s*:/ : new RegExp(`[{,]\\s*${keyPattern(key)}`);
  return /\{\s*["'“‘]|\[\s*["'“‘][^\]\n]{0,200}(?:,\s*\]|$)/.test(prose) || isNamed.test(later);
}

function fromJson(reply: string, field: string): Answer | undefined {
  const path = field ? field.split(".") : [];
  const step = (value: unknown, key: string): unknown =>
    isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
  const found = jsonIn(reply).filter(({ value }) => path.reduce(step, value) !== undefined);
  // In prose, a list is as likely to be a citation.
  const last = found.findLast(({ value }) => !Array.isArray(value)) ?? found.at(-1);
  return last && !isSuperseded(reply, last, path) ? jsonField(last.source, path) : undefined;
}

/** What a field seems to hold in JSON that does not parse. It only tells whether a right answer was missed. */
export function fromBrokenJson(reply: string, field: string): Answer | undefined {
  const member = new RegExp(
    `${keyPattern(field.split(".").at(-1) ?? "")}\\s{0,20}(?:"([^"\\n]{0,200})"|'([^'\\n]{0,200})'|([^\\s,}]{1,200}))`,
    "g",
  );
  const last = field ? [...reply.matchAll(member)].at(-1) : undefined;
  return last && { text: last[1] ?? last[2] ?? last[3] ?? "", isJson: false };
}

/** The reply as it is comes first, so that a more forgiving reading only stands in where there was none. */
function matchesIn(reply: string, pattern: string, ignoreCase: boolean): RegExpExecArray[] {
  for (const flags of ignoreCase ? ["g", "gi"] : ["g"]) {
    const compiled = checkedPattern(pattern, flags);
    for (const form of [String, withoutMarkup]) {
      const found = textsFor(pattern, form(reply))
        .map((text) => [...text.matchAll(compiled)])
        .find(({ length }) => length);
      if (found) return found;
    }
  }
  return [];
}

function fromRegex(reply: string, pattern: string, ignoreCase: boolean): Answer | undefined {
  const matches = withTimeLimit("The extraction pattern", () => matchesIn(reply, pattern, ignoreCase));
  // A pattern such as `(.*)$` matches once more, on nothing, at the very end.
  const last = matches.findLast(([whole]) => whole !== "") ?? matches.at(-1);
  const text = last && (last.length > 1 ? last[1] : last[0]);
  return text === undefined ? undefined : { text, isJson: false };
}

/** The part of a reply that a grader reads. Of several candidates it is the last, as models end on their answer. */
export function extract(reply: string, how: Extraction | undefined, ignoreCase = false): Answer | undefined {
  if (!how) return { text: reply, isJson: false };
  return "json" in how ? fromJson(reply, how.json) : fromRegex(reply, how.regex, ignoreCase);
}
