import { messageOf } from "../../core/errors.ts";
import type { Model, Price } from "../../core/model.ts";
import { MICROS_PER_USD } from "../../core/trial.ts";
import type { Entry } from "../../entries/entry.ts";
import { kindOf } from "../../entries/entry.ts";
import type { Providers } from "../../pipeline/services.ts";
import type { Client, ListedModel } from "../../providers/client.ts";
import { pinOf } from "../../providers/model-ids.ts";
import { costOf, frozenPrice, worstCaseCost } from "../../providers/pricing/cost.ts";
import { priceOf } from "../../providers/pricing/prices.ts";
import { parseReply } from "../../providers/reply.ts";
import { callFor } from "../../providers/request.ts";
import type { Snapshot } from "../../suite/snapshot.ts";

/** The least that the Responses API takes. */
const PROBE_TOKENS = 16;
const PROBE_TIMEOUT_MS = 60_000;

export interface Observations {
  aliases: { model: Model; serves: string }[];
  lines: { entry: Entry; line: string; models: { id: string; price: Price | undefined }[] }[];
  retirements: { model: Model; date: string }[];
  errors: { provider: string; message: string }[];
}

/** Counts dollars against the monthly cap, or gives them back. Throws if they do not fit. */
export type Charge = (usd: number) => Promise<void>;

/** Only a reply tells what most aliases serve, so this makes the smallest call there is. */
async function probe(client: Client, model: Model, charge: Charge): Promise<string | undefined> {
  const messages = [{ role: "user" as const, content: "Say OK." }];
  const call = callFor(
    { ...model, params: {} },
    { messages, tools: [], turns: [], maxOutputTokens: PROBE_TOKENS, seed: 1 },
  );
  const worstCase = worstCaseCost(call, false);
  await charge(worstCase / MICROS_PER_USD);
  const { response } = await client.send(model, call.body, PROBE_TIMEOUT_MS);
  const { usage, servedModel } = parseReply(model, response);
  if (usage) await charge((costOf(usage, frozenPrice(model), false).billed - worstCase) / MICROS_PER_USD);
  return servedModel ?? undefined;
}

async function lineOf(entry: Entry, listed: ListedModel[]): Promise<Observations["lines"][number]> {
  const line = listed.find(({ id }) => id === entry.model)?.line;
  if (!line)
    throw new Error(`The list of models gives no line for ${entry.model}. Take "${entry.id}" out of \`watch.lines\`.`);
  const ids = listed.filter((model) => model.line === line).map(({ id }) => id);
  const priced = ids.map(async (id) => ({ id, price: await priceOf({ ...entry, model: id, price: undefined }) }));
  return { entry, line, models: await Promise.all(priced) };
}

/** Asks the providers about one suite's models. What one fails to tell holds up nothing else. */
export async function observe(providers: Providers, snapshot: Snapshot, charge: Charge): Promise<Observations> {
  const seen: Observations = { aliases: [], lines: [], retirements: [], errors: [] };
  const called: Model[] = [
    ...snapshot.entries.filter((entry) => kindOf(entry).direct),
    ...(snapshot.judge ? [snapshot.judge] : []),
  ];
  const watched = snapshot.entries.filter(({ id }) => snapshot.watch?.lines.includes(id));

  async function ask(provider: string): Promise<void> {
    const failed = (error: unknown): undefined => void seen.errors.push({ provider, message: messageOf(error) });
    const client = await providers.client(provider).catch(failed);
    if (!client) return;
    const listed = await client.listModels().catch(failed);
    const models = new Map(called.filter((model) => model.provider === provider).map((model) => [model.model, model]));
    for (const model of models.values()) {
      const resolve = async (): Promise<string | undefined> =>
        (await client.resolveAlias(model.model)) ?? probe(client, model, charge);
      const serves = pinOf(model) === "pinned" ? undefined : await resolve().catch(failed);
      if (serves) seen.aliases.push({ model, serves });
      const date = listed?.find(({ id, retiresAt }) => retiresAt && (id === model.model || id === serves))?.retiresAt;
      if (date) seen.retirements.push({ model, date: date.slice(0, 10) });
      for (const entry of watched.filter((entry) => entry.provider === provider && entry.model === model.model)) {
        // An alias may be listed only under the version that it serves.
        const id = listed?.some(({ id }) => id === entry.model) ? entry.model : (serves ?? entry.model);
        const line = listed && (await lineOf({ ...entry, model: id }, listed).catch(failed));
        if (line) seen.lines.push(line);
      }
    }
  }

  await Promise.all([...new Set(called.map(({ provider }) => provider))].map(ask));
  return seen;
}
