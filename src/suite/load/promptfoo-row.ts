import { InputError } from "../../core/errors.ts";
import type { Fields } from "../../core/fields.ts";
import { fieldOf, isFields } from "../../core/fields.ts";
import { put, textFields } from "../../files/written.ts";
import type { Grader } from "../../grading/grader.ts";
import { variablesIn } from "../../text/template.ts";
import { assertionInCell, toGraders } from "./promptfoo-assertion.ts";

/** These change what is sent or how it is graded, so reading on without them would be a different test. */
const UNSUPPORTED = /^__(prefix|suffix|providerOutput|threshold|config:.*)$/i;
const UNSUPPORTED_KEYS = ["threshold", "assertScoringFunction", "providerOutput"];

/** Takes promptfoo's own fields out of a row: assertions become graders, and the rest plain fields. */
export function fromPromptfoo(row: Fields): { fields: Fields; graders: Grader[]; differences: string[] } {
  const fields: Fields = {};
  const metadata: Fields = {};
  const assertions: unknown[] = [];
  for (const [key, value] of Object.entries(row)) {
    if (key === "assert" && Array.isArray(value)) assertions.push(...value);
    else if (key === "options" && "vars" in row && isFields(value)) checkOptions(value);
    else if (!key.startsWith("__")) put(fields, key, value);
    else if (UNSUPPORTED.test(key)) throw new InputError(`The column ${key} has no equivalent. Remove it.`);
    else if (/^__expected/i.test(key)) {
      if (typeof value !== "string") assertions.push({ type: "equals", value });
      else if (value.trim()) assertions.push(assertionInCell(value));
    } else if (/^__metadata:/i.test(key)) {
      const name = key.slice("__metadata:".length).trim();
      put(metadata, name.replace(/\[\]$/, ""), name.endsWith("[]") ? listIn(String(value)) : value);
    } else put(fields, key, value);
  }
  if (Object.keys(metadata).length > 0) {
    fields.metadata = { ...(isFields(fields.metadata) ? textFields(fields.metadata) : {}), ...metadata };
  }
  if (assertions.length === 0) return { fields, graders: [], differences: [] };
  const key = "assert" in row && UNSUPPORTED_KEYS.find((name) => name in row);
  if (key) throw new InputError(`A test's \`${key}\` has no equivalent. Remove it.`);
  const vars = withNamesAsUsed(isFields(row.vars) ? row.vars : fields, assertions);
  const found = assertions.map((assertion) => translated(assertion, vars));
  return {
    fields,
    graders: found.flatMap((each) => each.graders),
    differences: found.flatMap((each) => each.differences),
  };
}

/** A case file's columns answer to any spelling of their names. */
function withNamesAsUsed(vars: Fields, assertions: unknown[]): Fields {
  const others = variablesIn(JSON.stringify(assertions)).filter((name) => !Object.hasOwn(vars, name));
  return others.length ? { ...Object.fromEntries(others.map((name) => [name, fieldOf(vars, name)])), ...vars } : vars;
}

const listIn = (cell: string): string[] => cell.split(/(?<!\\),/).map((item) => item.trim().replaceAll("\\,", ","));

function checkOptions(options: Fields): void {
  const option = ["prefix", "suffix", "transform", "postprocess", "transformVars", "rubricPrompt"].find(
    (key) => options[key],
  );
  if (option) throw new InputError(`\`options.${option}\` has no equivalent. Remove it.`);
}

function translated(assertion: unknown, vars: Fields): { graders: Grader[]; differences: string[] } {
  const translation = toGraders(assertion, { vars });
  if ("graders" in translation) return translation;
  throw new InputError(`${translation.unsupported} Replace it with a grader, or remove it.`);
}
