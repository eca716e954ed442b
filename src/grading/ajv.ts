import { Ajv, type Options } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import formats from "ajv-formats";
import { fold } from "../core/fields.ts";
import { editDistance } from "../text/spelling.ts";
import { over, rationalOf } from "./numbers/rational.ts";
import { checkedPattern } from "./pattern.ts";

// A misspelt keyword would check nothing, so unknown ones are refused.
const OPTIONS: Options = {
  logger: false,
  ownProperties: true,
  allowMatchingProperties: true,
  code: { regExp: Object.assign((pattern: string) => checkedPattern(pattern), { code: "checkedPattern" }) },
};

/** In decimal. Ajv's `multipleOfPrecision` would fail large amounts of whole cents, or else pass near misses. */
function isMultiple(step: number, value: number): boolean {
  const [dividend, divisor] = [rationalOf(value), rationalOf(step)];
  const quotient = dividend && divisor && over(dividend, divisor);
  return quotient !== undefined && quotient.top % quotient.bottom === 0n;
}

const equipped = (ajv: Ajv): Ajv =>
  formats
    .default(ajv, { keywords: false })
    .removeKeyword("multipleOf")
    .addKeyword({
      keyword: "multipleOf",
      type: "number",
      schemaType: "number",
      validate: isMultiple,
      errors: false,
      error: { message: ({ schema }) => `must be a multiple of ${schema}` },
    });

let draft7: Ajv | undefined;
let draft2020: Ajv | undefined;

export const validatorFor = (dialect: string): Ajv =>
  /draft-0\d/.test(dialect) ? (draft7 ??= equipped(new Ajv(OPTIONS))) : (draft2020 ??= equipped(new Ajv2020(OPTIONS)));

const COMMON = ["date", "time", "date-time", "duration", "email", "hostname", "ipv4", "ipv6", "uri", "uuid"];

const sorted = (name: string): string => [...name].sort().join("");

/** Among short names, one letter makes another word: `iri`, `ulid`, `data`. */
const isSlip = (name: string, format: string): boolean =>
  (name[0] === format[0] && sorted(name) === sorted(format)) || (format.length > 4 && editDistance(name, format) === 1);

/** A format of the author's own is an annotation, as in the standard. A slip from a common one is an error. */
export function declareFormats(ajv: Ajv, schema: object): void {
  for (const [, name = ""] of JSON.stringify(schema).matchAll(/"format":"([^"\\]*)"/g)) {
    if (Object.hasOwn(ajv.formats, name)) continue;
    const meant = COMMON.find((format) => isSlip(fold(name), fold(format)));
    if (meant) throw new Error(`the format "${name}" is unknown. Write "${meant}"`);
    ajv.addFormat(name, true);
  }
}
