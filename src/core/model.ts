import { z } from "zod";

const usd = z.number().nonnegative();

const Rates = z.strictObject({
  input: usd,
  output: usd,
  cacheRead: usd.optional(),
  cacheWrite: usd.optional(),
  cacheWriteLong: usd.optional().describe("A write to the cache with the longer lifetime."),
});

export const Price = Rates.extend({
  longPrompt: Rates.extend({ aboveTokens: z.int().positive() })
    .optional()
    .describe("Rates for the whole of a request whose input is longer than this."),
}).describe("USD per million tokens. Overrides the catalogue.");
export type Price = z.infer<typeof Price>;

export const Model = z.strictObject({
  provider: z.string().regex(/^[a-z][a-z0-9_-]*$/, "must be one word in lower case, such as my-box."),
  model: z.string().min(1).max(200),
  api: z.string().optional().describe("Default: the provider's own."),
  params: z.record(z.string(), z.json()).default({}).describe("Sent as written."),
  price: Price.optional(),
  pinned: z.boolean().optional().describe("Whether this id always names the same model, where no rule tells."),
  sendSeed: z.boolean().optional().describe("Pass each repeat's number as the vendor's `seed`."),
  capName: z.enum(["max_tokens", "max_completion_tokens"]).optional().describe("The token cap's name on Chat."),
  developerRole: z.boolean().optional().describe("Whether a compatible server takes the `developer` role."),
});
export type Model = z.infer<typeof Model>;

/** The built-in simulator's models all carry this prefix, so their results are labelled wherever they show. */
export const isSimulated = (model: string): boolean => model.startsWith("sim-");
