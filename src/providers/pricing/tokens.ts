import type { RequestBody } from "../client.ts";

/** Tokens that servers add: a chat template, and the instructions that come with tools or an output schema. */
const TEMPLATE_TOKENS = 256;
const TOOLING_TOKENS = 1024;
const TOOLING_FIELDS = ["tools", "response_format", "text", "output_config"];
const CHARS_PER_TOKEN = 4;

/** A request's input tokens, before it is sent. */
export interface InputEstimate {
  likely: number;
  most: number;
}

/** For a request of text alone. No token is shorter than a byte. */
export function estimateText(body: RequestBody): InputEstimate {
  const text = JSON.stringify(body);
  const added = TOOLING_FIELDS.some((field) => field in body) ? TOOLING_TOKENS : TEMPLATE_TOKENS;
  return { likely: text.length / CHARS_PER_TOKEN, most: Buffer.byteLength(text) + added };
}
