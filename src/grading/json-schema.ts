import type { ErrorObject } from "ajv";
import { InputError, messageOf } from "../core/errors.ts";
import { isFields } from "../core/fields.ts";

type Schema = Record<string, unknown>;
type Validator = (value: unknown) => string | undefined;

const checks = new Map<string, Promise<Validator>>();

/** The check gives a value's first mismatch, in words. Throws an `InputError` if the schema itself is wrong. */
export function compileSchema(schema: Schema): Promise<Validator> {
  const key = JSON.stringify(schema);
  const check = checks.get(key) ?? compile(schema);
  checks.set(key, check);
  return check;
}

/** By the standard, `properties` says nothing of a value that is no object, so 42 would fit. No author means that. */
function withImpliedTypes(schema: unknown): unknown {
  if (!isFields(schema)) return schema;
  const { properties, required, items } = schema;
  const isOpen = !["type", "$ref", "enum", "const", "anyOf", "oneOf", "allOf"].some((keyword) => keyword in schema);
  const types = [...(properties || required ? ["object"] : []), ...(items ? ["array"] : [])];
  return {
    ...schema,
    ...(isOpen && types.length === 1 && { type: types[0] }),
    ...(isFields(properties) && {
      properties: Object.fromEntries(Object.entries(properties).map(([key, each]) => [key, withImpliedTypes(each)])),
    }),
    ...(isFields(items) && { items: withImpliedTypes(items) }),
  };
}

async function compile({ $schema: dialect, ...schema }: Schema): Promise<Validator> {
  const { declareFormats, validatorFor } = await import("./ajv.ts");
  const ajv = validatorFor(String(dialect));
  try {
    if (schema.$async) throw new Error("$async is not supported");
    declareFormats(ajv, schema);
    const validate = ajv.compile(withImpliedTypes(schema) as Schema);
    return (value) => (validate(value) ? undefined : inWords(validate.errors?.at(-1)));
  } catch (error) {
    throw new InputError(`This is not a valid JSON Schema: ${messageOf(error).replace(/^strict mode: |\.$/g, "")}.`);
  } finally {
    // Another schema may have the same `$id`.
    ajv.removeSchema();
  }
}

function inWords(error: ErrorObject | undefined): string {
  const place = error?.instancePath.slice(1).replaceAll("/", ".") || "the value";
  const detail = error?.params.additionalProperty ?? error?.params.allowedValues;
  return `${place} ${error?.message ?? "does not fit"}${detail === undefined ? "" : `: ${JSON.stringify(detail)}`}`;
}
