import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Price } from "../../src/core/model.ts";
import { costOf, worstCaseCost } from "../../src/providers/pricing/cost.ts";
import { priceOf } from "../../src/providers/pricing/prices.ts";
import { parseReply } from "../../src/providers/reply.ts";
import { MODELS, model } from "./stub.ts";

describe("cost", () => {
  const usageOn = (api, usage) =>
    parseReply(MODELS[api], { choices: [{ message: {} }], output: [], content: [], usage }).usage;

  test.each([
    ["chat", { prompt_tokens: 262_960, prompt_tokens_details: { cached_tokens: 257_955 }, completion_tokens: 1744 }],
    ["responses", { input_tokens: 262_960, input_tokens_details: { cached_tokens: 257_955 }, output_tokens: 1744 }],
    ["messages", { input_tokens: 5005, cache_read_input_tokens: 257_955, output_tokens: 1744 }],
  ])("counts cached tokens once on %s", (api, usage) => {
    const { billed, uncached } = costOf(usageOn(api, usage), { input: 1.25, cacheRead: 0.625, output: 10 }, false);
    expect(billed / 1e6).toBeCloseTo(0.1849, 4);
    expect(uncached).toBe(346_140);
  });

  test.each([
    [
      "responses",
      {
        input_tokens: 111,
        input_tokens_details: { cache_write_tokens: 110, cache_write_tokens_details: { ttl_12h_tokens: 100 } },
      },
    ],
    [
      "messages",
      { input_tokens: 1, cache_creation_input_tokens: 110, cache_creation: { ephemeral_1h_input_tokens: 100 } },
    ],
  ])("prices cache writes by their lifetime on %s", (api, counts) => {
    const usage = usageOn(api, { ...counts, output_tokens: 0 });
    expect(costOf(usage, { input: 1, output: 1, cacheWrite: 2, cacheWriteLong: 3 }, false).billed).toBe(321);
    expect(costOf(usage, { input: 4, output: 1 }, false).billed).toBe(4 + 10 * 5 + 100 * 8);
  });

  test("reprices the whole of a long prompt, and halves a batch", () => {
    const price = { input: 1, output: 2, longPrompt: { aboveTokens: 100, input: 10, output: 20 } };
    expect(costOf({ input: 100, output: 1 }, price, false)).toEqual({ billed: 102, uncached: 102 });
    expect(costOf({ input: 101, output: 1 }, price, true)).toEqual({ billed: 515, uncached: 1030 });
  });

  test("never passes the worst case, even at one token a byte", () => {
    const rate = fc.double({ min: 0, max: 100, noNaN: true });
    const rates = { input: rate, output: rate, cacheRead: rate, cacheWrite: rate, cacheWriteLong: rate };
    const longPrompt = fc.record({ ...rates, aboveTokens: fc.integer({ min: 1, max: 600 }) });
    const prices = fc.record({ ...rates, longPrompt }, { requiredKeys: ["input", "output"] });
    const kinds = fc.subarray(["cacheRead", "cacheWrite", "cacheWriteLong"], { maxLength: 1 });
    const texts = fc.string({ unit: "grapheme", size: "medium" });
    const property = fc.property(prices, texts, kinds, fc.boolean(), (price, content, [kind], batch) => {
      const long = kind === "cacheWriteLong";
      const body = { messages: [{ content }], ...(long && { cache_control: { ttl: "1h" } }) };
      const input = Buffer.byteLength(content) + 200;
      const usage = { input, output: 50, [kind]: input, ...(long && { cacheWrite: input }) };
      const bound = worstCaseCost({ model: { ...MODELS.chat, price }, body, maxOutputTokens: 50 }, batch);
      expect(Number.isInteger(bound)).toBe(true);
      expect(costOf(usage, price, batch).billed).toBeLessThanOrEqual(bound);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe("a price", () => {
  test.each([
    [{ model: "gpt-5.5-2026-04-23" }, { input: 5, cacheRead: 0.5, longPrompt: { aboveTokens: 272_000, output: 45 } }],
    [
      { provider: "anthropic", model: "claude-haiku-4-5-20251001" },
      { input: 1, cacheWrite: 1.25, cacheWriteLong: 2 },
    ],
    [
      { provider: "anthropic", model: "claude-sonnet-5-6" },
      { input: 2, output: 10 },
    ],
    [{ model: "gpt-6.1-terra" }, { input: 1, output: 5, longPrompt: { input: 2, cacheRead: 0.1, output: 7.5 } }],
    [
      { model: "gpt-5.5", params: { service_tier: "priority" } },
      { input: 12.5, output: 75 },
    ],
    [{ model: "gpt-5.5", params: { service_tier: "auto" } }, { input: 5 }],
    [
      { model: "gpt-5.5", params: { service_tier: "scale" }, price: { input: 7, output: 8 } },
      { input: 7, output: 8 },
    ],
  ])("is found for %j", async (settings, price) => {
    expect(Price.parse(await priceOf(model(settings)))).toMatchObject(price);
  });

  test.each([
    { model: "gpt-9-sol" },
    { provider: "anthropic", model: "claude-haiku-4-5-turbo" },
    { provider: "my-openai-proxy", model: "gpt-5.5" },
    { provider: "recorded", model: "gpt-5.5" },
    { provider: "deepseek", model: "deepseek-chat" },
    { model: "gpt-5.5", params: { service_tier: "scale" } },
    { model: "gpt-6.2-sol", params: { service_tier: "priority" } },
    { provider: "anthropic", model: "claude-opus-5-5", params: { speed: "fast" } },
    { provider: "anthropic", model: "claude-opus-5-5", params: { inference_geo: "us" } },
  ])("is not guessed for %j", async (settings) => {
    expect(await priceOf(model(settings))).toBeUndefined();
  });
});
