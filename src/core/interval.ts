import { z } from "zod";

export const Interval = z.object({ estimate: z.number().nullable(), lower: z.number(), upper: z.number() });
export type Interval = z.infer<typeof Interval>;
