import { z } from "zod";
import { InputError } from "../../core/errors.ts";
import { tryJson } from "../../core/json.ts";
import { COMMON_KEYS, defineGrader } from "../definition.ts";
import { GraderError } from "../grader-error.ts";
import { jsonIn } from "../json.ts";
import { compileSchema } from "../json-schema.ts";
import { withTimeLimit } from "../time-limit.ts";

export const jsonSchema = defineGrader({
  schema: z.strictObject({ type: z.literal("jsonSchema"), ...COMMON_KEYS, schema: z.record(z.string(), z.json()) }),
  errorType: "schema",

  async prepare({ schema }) {
    try {
      await compileSchema(schema);
      return [];
    } catch (error) {
      if (error instanceof InputError) return [error.message];
      throw error;
    }
  },

  async grade(grader, answer) {
    // A suite that an earlier release stored was not checked as one is now.
    const validate = await compileSchema(grader.schema).catch((error) => {
      throw error instanceof InputError ? new GraderError(error.message) : error;
    });
    const mismatchOf = (value: unknown): string | undefined => withTimeLimit("The schema", () => validate(value));
    // A field that held a string is that string, not JSON to be parsed again.
    const isString = grader.extract && "json" in grader.extract && !answer.isJson;
    const parsed = isString ? { value: answer.text } : tryJson(answer.text);
    if (!parsed) {
      const inner = jsonIn(answer.text).at(-1);
      const missed = inner !== undefined && mismatchOf(inner.value) === undefined;
      return { pass: false, reason: "Is not JSON.", unreadable: !grader.not, missed };
    }
    const mismatch = mismatchOf(parsed.value);
    return { pass: mismatch === undefined, reason: mismatch ?? "Fits the schema." };
  },
});
