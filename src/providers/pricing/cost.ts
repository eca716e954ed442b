import type { Model, Price } from "../../core/model.ts";
import type { Usage } from "../../core/reply.ts";
import type { Transcript } from "../../core/trial.ts";
import type { ModelCall } from "../client.ts";
import { providerNamed } from "../lookup.ts";
import type { InputEstimate } from "./tokens.ts";

const BATCH_SHARE = 0.5;

const LONG_CACHE_FIELDS = ["cache_control", "prompt_cache_options", "prompt_cache_retention"];

/** Dollars per million tokens are micro-dollars per token. A missing cache rate is the dearest that vendors ask. */
function ratesFor(price: Price, inputTokens: number): Required<Omit<Price, "longPrompt">> {
  const rates = price.longPrompt && inputTokens > price.longPrompt.aboveTokens ? price.longPrompt : price;
  const { input, output, cacheRead = input, cacheWrite = input * 1.25, cacheWriteLong = input * 2 } = rates;
  return { input, output, cacheRead, cacheWrite, cacheWriteLong };
}

/** In micro-dollars. `uncached` is the same tokens with no cache and no batch discount. */
export function costOf(usage: Usage, price: Price, batch: boolean): { billed: number; uncached: number } {
  const { input, output, cacheRead = 0, cacheWrite = 0, cacheWriteLong = 0 } = usage;
  const rates = ratesFor(price, input);
  const billed =
    Math.max(0, input - cacheRead - cacheWrite) * rates.input +
    cacheRead * rates.cacheRead +
    Math.max(0, cacheWrite - cacheWriteLong) * rates.cacheWrite +
    cacheWriteLong * rates.cacheWriteLong +
    output * rates.output;
  return { billed: batch ? billed * BATCH_SHARE : billed, uncached: input * rates.input + output * rates.output };
}

export function frozenPrice(model: Model): Price {
  if (!model.price) throw new Error(`${model.model} was frozen with no price.`);
  return model.price;
}

/** A call is sized several times, and each would write out all its text. */
const estimates = new WeakMap<ModelCall, InputEstimate>();

export function inputOf(call: ModelCall): InputEstimate {
  const estimate = estimates.get(call) ?? providerNamed(call.model.provider).estimateInput(call.body);
  estimates.set(call, estimate);
  return estimate;
}

/** The most that a call can cost, in whole micro-dollars. */
export function worstCaseCost(call: ModelCall, batch: boolean): number {
  const [input, price] = [inputOf(call).most, frozenPrice(call.model)];
  const costs = [ratesFor(price, 0), ratesFor(price, input)].map((rates) => {
    const longWrite = LONG_CACHE_FIELDS.some((field) => field in call.body) ? rates.cacheWriteLong : 0;
    const inputRate = Math.max(rates.input, rates.cacheRead, rates.cacheWrite, longWrite);
    return input * inputRate + call.maxOutputTokens * rates.output;
  });
  return Math.ceil(Math.max(...costs) * (batch ? BATCH_SHARE : 1));
}

/** A stored call at its model's present price, which may have been corrected since. */
export function pricedAt(transcript: Transcript, model: Model | undefined): Transcript {
  const { request, reply, latencyMs, stalled } = transcript;
  const batch = request !== null && latencyMs === null && !stalled;
  return { ...transcript, cost: reply.usage && model?.price ? costOf(reply.usage, model.price, batch) : null };
}
