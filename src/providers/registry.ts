// Each provider, under the name that a suite gives it. Any other name is a compatible server.
export { anthropic } from "./vendors/anthropic.ts";
export { openai } from "./vendors/openai.ts";
