import { z } from "zod";

/** Safe as a path, a key and the start of a Step Functions execution's name. */
export const RunId = z
  .string()
  .regex(
    /^[A-Za-z0-9][\w-]{0,63}$/,
    "A run id has up to 64 letters, digits, - and _, and starts with a letter or digit",
  );

/** Of a suite, an entry or a prompt variant. */
export const Name = z.string().min(1).max(80);
