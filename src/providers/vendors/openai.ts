import type { OpenAI } from "openai";
import { z } from "zod";
import type { Price } from "../../core/model.ts";
import type { Batches, BatchResult, ListedModel } from "../client.ts";
import { Created, earliest, readJsonLines } from "../http/sdk.ts";
import { estimateText } from "../pricing/tokens.ts";
import type { Provider } from "../provider.ts";
import { bearer } from "../provider.ts";
import { lineOf, reaches } from "../versions.ts";
import { chatFormat } from "../wire/chat.ts";
import { failureOf, parseSuccess } from "../wire/failure.ts";
import { text } from "../wire/lenient.ts";
import { responsesFormat } from "../wire/responses.ts";

const Listed = z.object({ id: z.string(), shutdown_date: text });

const RequestLine = z.object({ custom_id: z.string() });
const ResultLine = RequestLine.extend({
  response: z.object({ status_code: z.number(), body: z.unknown() }).nullish(),
  error: z.looseObject({ code: text }).nullish(),
});

function resultOf({ custom_id: id, response, error }: z.infer<typeof ResultLine>): BatchResult[] {
  if (error?.code === "batch_expired" || error?.code === "batch_cancelled") return [];
  if (response?.status_code === 200) return [{ id, response: response.body }];
  return [{ id, error: failureOf(response?.status_code ?? 500, response?.body ?? error) }];
}

const WINDOW_SECONDS = 24 * 3600;

/** Whether a batch that was in the queue when this one was refused is there still. Each leaves within its window. */
async function anyStillAhead(sdk: OpenAI, refused: OpenAI.Batch): Promise<boolean> {
  const at = refused.failed_at ?? refused.created_at;
  for await (const { created_at: created, status, model } of sdk.batches.list({ limit: 100 }, {})) {
    if (created < at - WINDOW_SECONDS) break;
    const sameQueue = !model || !refused.model || model === refused.model;
    if (created <= at && sameQueue && (status === "in_progress" || status === "finalizing")) return true;
  }
  return false;
}

const batchesOf = (sdk: OpenAI): Batches => ({
  async submit(model, tag, requests) {
    const url = model.api === "chat" ? "/v1/chat/completions" : "/v1/responses";
    const lines = requests.map(({ id, body }) => `${JSON.stringify({ custom_id: id, method: "POST", url, body })}\n`);
    const file = await sdk.files.create({ purpose: "batch", file: new File(lines, `${tag}.jsonl`) });
    const batch = await sdk.batches.create({
      input_file_id: parseSuccess(Created, file).id,
      endpoint: url,
      completion_window: "24h",
      metadata: { bakeoff: tag },
    });
    return parseSuccess(Created, batch).id;
  },

  async find({ tag, since }) {
    for await (const batch of sdk.batches.list({ limit: 100 }, {})) {
      if (batch.metadata?.bakeoff === tag) return [batch.id];
      if (batch.created_at * 1000 < earliest(since)) break;
    }
    return [];
  },

  async results(id) {
    const batch = await sdk.batches.retrieve(id);
    if (batch.status === "failed") {
      // Nothing ran, so each request fails for the batch's cause. Sending them again is of no use while the queue is full.
      const [cause] = batch.errors?.data ?? [];
      const queueWasFull = cause?.code === "token_limit_exceeded";
      if (queueWasFull && (await anyStillAhead(sdk, batch))) return undefined;
      const error = failureOf(queueWasFull ? 429 : 400, cause ?? "The batch failed validation.");
      const requests = await readJsonLines(RequestLine, await sdk.files.content(batch.input_file_id));
      return requests.map(({ custom_id: id }) => ({ id, error }));
    }
    if (!["completed", "expired", "cancelled"].includes(batch.status)) return undefined;
    const files = [batch.output_file_id, batch.error_file_id].flatMap((file) => file || []);
    const lines = await Promise.all(
      files.map(async (file) => readJsonLines(ResultLine, await sdk.files.content(file))),
    );
    return lines.flat().flatMap(resultOf);
  },

  async cancel(id) {
    const { status } = await sdk.batches.retrieve(id);
    if (status === "validating" || status === "in_progress") await sdk.batches.cancel(id);
  },
});

/** The current models charge double for input, and half as much again for output, on very long prompts. */
function withLongPrompt(rates: Price): Price {
  const doubled = Object.fromEntries(Object.entries(rates).map(([name, rate]) => [name, Number(rate) * 2]));
  const longPrompt = { ...doubled, input: rates.input * 2, output: rates.output * 1.5, aboveTokens: 272_000 };
  return { ...rates, longPrompt };
}

export const openai = {
  apis: {
    responses: responsesFormat({ developerRole: true }),
    chat: chatFormat({ capName: "max_completion_tokens", developerRole: true, fields: { store: false } }),
  },
  baseUrl: "https://api.openai.com/v1",
  keys: ["API_KEY"],
  authorise: (read) => ({
    ...bearer(read),
    "openai-organization": read("ORG_ID"),
    "openai-project": read("PROJECT_ID"),
  }),
  estimateInput: estimateText,
  ownModels: /^(gpt-|o\d)/,

  // The named lines have had no dates since GPT-5.6.
  pinOf(model) {
    const version = /^gpt-(\d+)(?:\.(\d+))?-[a-z]/.exec(model);
    if (model.startsWith("ft:") || (version && reaches(version, 5, 6))) return "pinned";
    return /^(gpt-|o)\d/.test(model) ? "alias" : "unknown";
  },

  // On 2027-01-02.
  recentPrices: new Map([
    ["gpt-6.3-astra", withLongPrompt({ input: 8, output: 40, cacheRead: 0.4, cacheWrite: 10 })],
    ["gpt-6.2-astra", withLongPrompt({ input: 8, output: 40, cacheRead: 0.4, cacheWrite: 10 })],
    ["gpt-6.2-sol", withLongPrompt({ input: 2, output: 10 })],
    ["gpt-6.1-terra", withLongPrompt({ input: 1, output: 5, cacheRead: 0.05, cacheWrite: 1.25 })],
  ]),

  batches: true,
  async openAccount(options) {
    const sdk = new (await import("openai")).OpenAI(options);
    return {
      batches: batchesOf(sdk),
      async listModels() {
        const models: ListedModel[] = [];
        for await (const model of sdk.models.list()) {
          const { id, shutdown_date: retiresAt } = parseSuccess(Listed, model);
          models.push({ id, line: lineOf(id), retiresAt: retiresAt?.slice(0, 10) ?? null });
        }
        return models;
      },
    };
  },
} satisfies Provider;
