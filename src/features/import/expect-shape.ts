import type { z } from "zod";
import { InputError } from "../../core/errors.ts";

/** Parses another tool's data, or says where in `file` it differs from what that tool writes. */
export function expectShape<T>(schema: z.ZodType<T>, value: unknown, file: string): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw InputError.of(
    parsed.error.issues.map(({ path, message }) => ({
      file,
      message: `${path.length ? `\`${path.map(String).join(".")}\`: ` : ""}${message}. Correct it and import again.`,
    })),
  );
}

export const listOf = <T>(value: T | T[] | null | undefined): T[] =>
  Array.isArray(value) ? value : value === undefined || value === null ? [] : [value];
