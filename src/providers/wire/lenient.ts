import { z } from "zod";

/** A field that servers leave out, set to null or fill with something else, none of which should lose a paid reply. */
export const lenient = <T>(schema: z.ZodType<T>): z.ZodOptional<z.ZodType<T | undefined>> =>
  schema.optional().catch(undefined).optional();

export const text = lenient(z.string());
export const tokens = lenient(z.number().nonnegative());
