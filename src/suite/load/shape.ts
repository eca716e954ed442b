import { z } from "zod";
import type { Mistake } from "../../core/errors.ts";
import type { Fields } from "../../core/fields.ts";
import { isFields } from "../../core/fields.ts";
import { asWritten, put } from "../../files/written.ts";
import { Extraction } from "../../grading/extract.ts";
import { quoted } from "../../text/abridge.ts";
import { didYouMean, editDistance, nearest } from "../../text/spelling.ts";

export const NO_ENDPOINTS =
  "A suite never holds a URL or a key. Name the provider, and set NAME_BASE_URL and NAME_API_KEY in the environment.";
export const ENDPOINT_KEY = /^(api_?key|(api_?)?base(_?url)?|url|endpoint|headers|authorization)$/i;

/** The part of a schema that this value must fit: wrappers are taken off, and of a union one option is picked. */
function partFor(schema: z.core.$ZodType, value: unknown): z.core.$ZodType {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault) {
    return partFor(schema.unwrap(), value);
  }
  if (!(schema instanceof z.ZodUnion)) return schema;
  const fits = (option: z.core.$ZodType): boolean => {
    if (!isFields(value)) return option instanceof (Array.isArray(value) ? z.ZodArray : z.ZodString);
    if (!(option instanceof z.ZodObject)) return false;
    if (schema instanceof z.ZodDiscriminatedUnion) return option.shape.type.value === value.type;
    return Object.keys(value).some((key) => Object.hasOwn(option.shape, key));
  };
  return schema.options.find(fits) ?? schema;
}

function memberOf(schema: z.core.$ZodType, key: string): z.core.$ZodType | undefined {
  if (schema instanceof z.ZodObject) return Object.hasOwn(schema.shape, key) ? schema.shape[key] : undefined;
  if (schema instanceof z.ZodArray) return schema.element;
  if (schema instanceof z.ZodTuple) return schema.def.items[Number(key)];
  return schema instanceof z.ZodRecord ? schema.valueType : undefined;
}

/**
 * Reads a parsed value as its schema means it: `007` is that text where text is wanted, and a key with no value is
 * absent. An unknown key is reported and then read as the one it resembles, so that one slip makes one message.
 */
function asMeant(
  schema: z.core.$ZodType,
  value: unknown,
  path: PropertyKey[],
  mistakes: Mistake[],
  outer?: z.ZodObject,
): unknown {
  const part = partFor(schema, value);
  if (typeof value !== "object" || value === null || part instanceof z.ZodLazy) return value;
  const strict = part instanceof z.ZodObject && isFields(value);
  const meant = Array.isArray(value) ? [] : {};
  for (const [written, item] of Object.entries(value)) {
    const at = [...path, Array.isArray(value) ? Number(written) : written];
    const key =
      strict && !memberOf(part, written) ? keyMeant(written, value, { own: part, outer }, at, mistakes) : written;
    if (key === undefined) continue;
    const member = memberOf(part, key);
    const wanted = member && partFor(member, item);
    if (strict && item === null && !(wanted instanceof z.ZodLazy)) continue;
    if (wanted instanceof z.ZodString) put(meant, key, asWritten(value, written));
    else put(meant, key, member ? asMeant(member, item, at, mistakes, strict ? part : outer) : item);
  }
  return meant;
}

interface Levels {
  own: z.ZodObject;
  outer: z.ZodObject | undefined;
}

/** Where a key would be valid, one level in or out. */
function homeOf(key: string, { own, outer }: Levels): string | undefined {
  if (outer && memberOf(outer, key)) return `one level up, beside \`${Object.keys(outer.shape)[0]}\``;
  const holds = (member: z.core.$ZodType): boolean => {
    const part = partFor(member, {});
    if (part instanceof z.ZodUnion) return part.options.some(holds);
    return part instanceof z.ZodArray
      ? holds(part.element)
      : part instanceof z.ZodObject && Boolean(memberOf(part, key));
  };
  const homes = Object.keys(own.shape).filter((name) => holds(own.shape[name]));
  return homes.length > 0 ? `under \`${homes.join("` or `")}\`` : undefined;
}

function keyMeant(
  key: string,
  fields: Fields,
  levels: Levels,
  path: PropertyKey[],
  mistakes: Mistake[],
): string | undefined {
  const unknown = (advice: string): undefined =>
    void mistakes.push({ path, message: `Unknown key ${quoted(key)}. ${advice}` });
  if (ENDPOINT_KEY.test(key)) return unknown(NO_ENDPOINTS);
  const keys = Object.keys(levels.own.shape);
  const near = nearest(key, keys) ?? "";
  const home = editDistance(key, near) > 1 && homeOf(key, levels);
  if (home) return unknown(`It belongs ${home}.`);
  if (editDistance(key, near) > near.length / 2)
    return unknown(`The nearest is ${quoted(near)}; the keys here are ${keys.join(", ")}.`);
  unknown(`Did you mean ${quoted(near)}?`);
  return Object.hasOwn(fields, near) ? undefined : near;
}

const TYPE_NAMES: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  tuple: "a list",
  object: "a set of keys",
  record: "a set of keys",
};

function oneOf(choices: readonly unknown[], given: unknown): string {
  const hint = typeof given === "string" ? `, not ${quoted(given)}.${didYouMean(given, choices.map(String))}` : ".";
  return `must be one of ${choices.join(", ")}${hint}`;
}

function asFraction(percentage: unknown): string {
  const points = Number.parseFloat(String(percentage));
  return ` Write a fraction, such as ${Number((points / 100).toPrecision(12))} for ${points}%.`;
}

function wording(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined) return "is required. Add it.";
  switch (issue.code) {
    case "invalid_type":
      if (issue.inst instanceof z.ZodObject)
        return `must be a set of keys: ${Object.keys(issue.inst.shape).join(", ")}.`;
      return `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}.${typeof issue.input === "string" && /^\d+(\.\d+)? ?%$/.test(issue.input) ? asFraction(issue.input) : ""}`;
    case "invalid_value":
      return oneOf(issue.values, issue.input);
    case "invalid_union":
      if (Array.isArray(issue.options)) return oneOf(issue.options, (issue.input as Fields).type);
      return issue.inst === Extraction ? "must be { json: … } or { regex: … }." : "must be text, or a list of texts.";
    case "too_small":
    case "too_big": {
      const [limit, bounds] =
        issue.code === "too_small" ? [issue.minimum, ["above", "at least"]] : [issue.maximum, ["below", "at most"]];
      const amount = `${bounds[issue.inclusive === false ? 0 : 1]} ${limit}`;
      const isPercentage = issue.code === "too_big" && issue.maximum <= 1 && Number(issue.input) >= 1;
      if (issue.origin !== "string" && issue.origin !== "array")
        return `must be ${amount}.${isPercentage ? asFraction(issue.input) : ""}`;
      if (issue.code === "too_small" && limit === 1) return "must not be empty.";
      return `must have ${amount} ${issue.origin === "string" ? "characters" : "items"}.`;
    }
    case "invalid_format":
      return issue.format === "email" ? "must be an email address." : undefined;
    default:
      return undefined;
  }
}

/** `meant` is the value before validation, from which the sound parts of a faulty document can still be read. */
export function parseShape<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
): { data?: z.infer<Schema>; meant: unknown; mistakes: Mistake[] } {
  const mistakes: Mistake[] = [];
  const meant = asMeant(schema, value, [], mistakes);
  const { data, error } = schema.safeParse(meant, { error: wording });
  for (const { path, message } of error?.issues ?? []) {
    mistakes.push({ path, message: `\`${z.core.toDotPath(path)}\` ${message}` });
  }
  return { data, meant, mistakes };
}
