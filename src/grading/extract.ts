import { findNodeAtLocation, parseTree } from "jsonc-parser";
import { z } from "zod";
import { isObject } from "../core/json.ts";
import { jsonIn } from "./json.ts";
import { withTimeLimit } from "./time-limit.ts";

export const Extraction = z.union([
  z.strictObject({ json: z.string().describe('A field of the JSON in the reply, such as "a.b"; "" is all of it.') }),
  z.strictObject({ regex: z.string().describe("The first group of the last match.") }),
]);
export type Extraction = z.infer<typeof Extraction>;

export interface Answer {
  text: string;
  /** It is a JSON value other than a string, so its spacing and key order mean nothing. */
  isJson: boolean;
}

function fromJson(reply: string, field: string): Answer | undefined {
  const found = jsonIn(reply).reverse();
  // In prose, a list is as likely to be a citation.
  const isList = ({ value }: { value: unknown }): number => Number(Array.isArray(value));
  for (const { source, value: root } of found.sort((one, other) => isList(one) - isList(other))) {
    const path: (string | number)[] = [];
    let value = root;
    for (const key of field ? field.split(".") : []) {
      path.push(Array.isArray(value) ? Number(key) : key);
      value = isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
    }
    if (value === undefined) continue;
    if (typeof value === "string") return { text: value, isJson: false };
    // As the model wrote it: a parsed number has lost its trailing zeros and, if long, its last digits.
    const tree = parseTree(source);
    const node = tree && findNodeAtLocation(tree, path);
    if (node) return { text: source.slice(node.offset, node.offset + node.length), isJson: true };
  }
  return undefined;
}

function fromRegex(reply: string, pattern: string): Answer | undefined {
  const matches = withTimeLimit("The extraction pattern", () => [...reply.matchAll(new RegExp(pattern, "g"))]);
  // A pattern such as `(.*)$` matches once more, on nothing, at the very end.
  const last = matches.findLast(([whole]) => whole !== "") ?? matches.at(-1);
  const text = last && (last.length > 1 ? last[1] : last[0]);
  return text === undefined ? undefined : { text, isJson: false };
}

/** The part of a reply that a grader reads. Of several candidates it is the last, as models end on their answer. */
export function extract(reply: string, how: Extraction | undefined): Answer | undefined {
  if (!how) return { text: reply, isJson: false };
  return "json" in how ? fromJson(reply, how.json) : fromRegex(reply, how.regex);
}
