import { isObject } from "../../core/json.ts";
import type { RequestBody } from "../../providers/client.ts";

/** The fields that hold the conversation, in any of the APIs. */
const CONVERSATION = ["messages", "input", "system", "instructions"];

export interface RequestDifference {
  /** A parameter's path, or a text of the conversation. */
  what: string;
  kind: "parameter" | "text";
  /** For each request: the parameter's value, or the role that the text was sent in. Null where it is absent. */
  sent: (string | null)[];
}

/** Each API nests the conversation in its own way, so texts are matched by what they say. */
function textsIn(value: unknown, role: string): [text: string, role: string][] {
  if (typeof value === "string") return [[value, role]];
  if (Array.isArray(value)) return value.flatMap((part) => textsIn(part, role));
  return isObject(value) ? textsIn(value.content ?? value.text, String(value.role ?? role)) : [];
}

function parametersIn(value: unknown, path: string): [path: string, value: string][] {
  if (!isObject(value) || Array.isArray(value)) return [[path, JSON.stringify(value)]];
  return Object.entries(value).flatMap(([key, inner]) => parametersIn(inner, `${path}.${key}`));
}

function partsOf(request: RequestBody): Record<RequestDifference["kind"], Map<string, string>> {
  const fields = Object.entries(request);
  const texts = fields.flatMap(([key, value]) =>
    CONVERSATION.includes(key) ? textsIn(value, key === "input" ? "user" : "system") : [],
  );
  const parameters = fields.flatMap(([key, value]) => (CONVERSATION.includes(key) ? [] : parametersIn(value, key)));
  return { text: new Map(texts), parameter: new Map(parameters) };
}

/** What is not the same in all the requests. */
export function diffRequests(requests: RequestBody[]): RequestDifference[] {
  const parts = requests.map(partsOf);
  return (["text", "parameter"] as const).flatMap((kind) =>
    [...new Set(parts.flatMap((part) => [...part[kind].keys()]))]
      .map((what) => ({ what, kind, sent: parts.map((part) => part[kind].get(what) ?? null) }))
      .filter(({ sent }) => new Set(sent).size > 1),
  );
}
