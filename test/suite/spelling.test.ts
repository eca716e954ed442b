import { expect, test } from "vitest";
import { endpointOf } from "../../src/providers/http/endpoint.ts";
import { frozen, INCUMBENT } from "./suites.ts";

test("a misspelt provider is named where its price or its URL is missed", async () => {
  const settings = { entries: [{ ...INCUMBENT, provider: "antropic" }] };
  await expect(frozen({ settings }, async () => undefined)).rejects.toThrow('Did you mean "anthropic"?');
  expect(() => endpointOf("antropic", {})).toThrow('Did you mean "anthropic"?');
  expect(() => endpointOf("openrouter", {})).toThrow(/"openrouter"\. Any provider/);
});
