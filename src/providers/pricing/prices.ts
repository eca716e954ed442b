import type { MatchLogic, ModelInfo, ModelPrice } from "@pydantic/genai-prices";
import type { Model, Price } from "../../core/model.ts";
import { providerNamed } from "../lookup.ts";
import { withoutDate } from "../versions.ts";

const STANDARD_TIERS: unknown[] = ["auto", "default", "standard_only"];

const RATE_KEYS = {
  input: "input_mtok",
  output: "output_mtok",
  cacheRead: "cache_read_mtok",
  cacheWrite: "cache_write_mtok",
  cacheWriteLong: "cache_write_1h_mtok",
};

/** Charges on a plain text call that a `Price` cannot hold. */
const OTHER_CHARGES = ["requests_kcount", "output_reasoning_mtok", "output_citation_mtok"];

/** Params that carry a surcharge for which no list price is known. */
function hasSurcharge({ params }: Model): boolean {
  const { speed, inference_geo: region, prompt_cache_options: cache } = params;
  const longCache = cache instanceof Object && "ttl" in cache && cache.ttl !== "30m";
  return (speed ?? "standard") !== "standard" || (region ?? "global") !== "global" || longCache;
}

const namesIn = (match: MatchLogic): string[] =>
  "or" in match ? match.or.flatMap(namesIn) : "equals" in match ? [match.equals] : [];

/** The catalogue also matches by prefix, which would give a new model the price of an old one. */
function isExactly(info: ModelInfo, id: string): boolean {
  const names = [info.id, ...namesIn(info.match)].map((name) => name.toLowerCase());
  return names.includes(id.toLowerCase()) || names.includes(withoutDate(id.toLowerCase()));
}

function fromCatalogue(listed: ModelPrice): Price | undefined {
  const short: Record<string, number> = {};
  const long: Record<string, number> = {};
  const starts = new Set<number>();
  for (const [name, key] of Object.entries(RATE_KEYS)) {
    const rate = listed[key];
    if (rate === undefined) continue;
    const { base, tiers } = typeof rate === "number" ? { base: rate, tiers: [] } : rate;
    short[name] = base;
    long[name] = tiers.at(-1)?.price ?? base;
    for (const tier of tiers) starts.add(tier.start);
  }
  const { input, output } = short;
  if (input === undefined || output === undefined || starts.size > 1) return undefined;
  if (OTHER_CHARGES.some((key) => key in listed)) return undefined;
  const [aboveTokens] = starts;
  return { ...short, input, output, ...(aboveTokens && { longPrompt: { input, output, ...long, aboveTokens } }) };
}

/** The model's own `price`, or else the list price of exactly this model, provider and service tier. */
export async function priceOf(model: Model): Promise<Price | undefined> {
  if (model.price) return model.price;
  if (hasSurcharge(model)) return undefined;
  const asked = model.params.service_tier ?? "default";
  const tier = STANDARD_TIERS.includes(asked) ? undefined : String(asked);

  const { calcPrice, findProvider } = await import("@pydantic/genai-prices");
  const provider = findProvider({ providerId: model.provider });
  // It would take `my-openai-proxy` for OpenAI.
  if (provider?.id !== model.provider) return undefined;
  const found = calcPrice({}, model.model, { provider, priceContext: tier ? { service_tier: tier } : undefined });
  if (!found || !isExactly(found.model, model.model)) {
    return tier ? undefined : providerNamed(model.provider).recentPrices?.get(model.model);
  }
  const { prices, price_variants: variants = [] } = found.model;
  // For a tier that it does not know, the catalogue gives the standard price.
  if (tier && !variants.some(({ when }) => when.service_tier === tier)) return undefined;
  if (Array.isArray(prices) && prices.some(({ constraint }) => constraint?.type === "time_of_date")) return undefined;
  return fromCatalogue(found.model_price);
}
