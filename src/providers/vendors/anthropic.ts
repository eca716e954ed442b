import type { Anthropic } from "@anthropic-ai/sdk";
import { z } from "zod";
import type { Batches, BatchResult, ListedModel } from "../client.ts";
import { Created, earliest, readJsonLines } from "../http/sdk.ts";
import { estimateText } from "../pricing/tokens.ts";
import type { Provider } from "../provider.ts";
import { bearer } from "../provider.ts";
import { lineOf, reaches } from "../versions.ts";
import { failureOf, parseSuccess } from "../wire/failure.ts";
import { lenient, text } from "../wire/lenient.ts";
import { messagesFormat } from "../wire/messages.ts";

const Listed = z.object({ id: z.string(), line: lenient(z.string().nullable()), retires_at: text });

const ResultLine = z.object({
  custom_id: z.string(),
  result: z.object({ type: z.string(), message: z.unknown().optional(), error: z.unknown().optional() }),
});

function resultOf({ custom_id: id, result }: z.infer<typeof ResultLine>): BatchResult[] {
  if (result.type === "succeeded") return [{ id, response: result.message }];
  if (result.type !== "errored") return [];
  const error = failureOf(200, result.error);
  error.details.maybeBilled = false;
  return [{ id, error }];
}

const batchesOf = (sdk: Anthropic): Batches => ({
  async submit(_model, _tag, requests) {
    const body = { requests: requests.map(({ id, body }) => ({ custom_id: id, params: body })) };
    return parseSuccess(Created, await sdk.post("/v1/messages/batches", { body })).id;
  },

  // A batch carries no tag here, so only its time and size can tell.
  async find({ requests, since }) {
    const found: string[] = [];
    for await (const batch of sdk.messages.batches.list({ limit: 100 })) {
      if (Date.parse(batch.created_at) < earliest(since)) break;
      const size = Object.values(batch.request_counts).reduce((sum, count) => sum + count, 0);
      if (size === requests) found.push(batch.id);
    }
    return found;
  },

  async results(id) {
    if ((await sdk.messages.batches.retrieve(id)).processing_status !== "ended") return undefined;
    // Not the batch's `results_url`: behind a gateway that names another host, which must not get this key.
    const path = `/v1/messages/batches/${encodeURIComponent(id)}/results`;
    const reply = await sdk.get(path, { headers: { accept: "application/binary" } }).asResponse();
    return (await readJsonLines(ResultLine, reply)).flatMap(resultOf);
  },

  async cancel(id) {
    const { processing_status: status } = await sdk.messages.batches.retrieve(id);
    if (status === "in_progress") await sdk.messages.batches.cancel(id);
  },
});

export const anthropic: Provider = {
  apis: { messages: messagesFormat },
  baseUrl: "https://api.anthropic.com",
  keys: ["API_KEY"],
  // The version is the installed SDK's, whose replies the wire format reads.
  authorise: (read) => ({ ...bearer(read), "anthropic-version": "2026-10-21" }),
  estimateInput: estimateText,
  ownModels: /claude/,

  // Ids have had no dates since Claude 4.6.
  pinOf(model) {
    const version = /^claude-[a-z]+-(\d+)(?:-(\d+))?$/.exec(model);
    if (!version) return "unknown";
    return reaches(version, 4, 6) ? "pinned" : "alias";
  },

  // On 2027-01-02.
  recentPrices: new Map([
    ["claude-opus-5-6", { input: 4, output: 20, cacheRead: 0.2 }],
    ["claude-sonnet-5-6", { input: 2, output: 10 }],
  ]),

  batches: true,
  async openAccount(options) {
    const sdk = new (await import("@anthropic-ai/sdk")).Anthropic({ ...options, openTelemetry: false });
    return {
      batches: batchesOf(sdk),
      resolveAlias: async (model) => parseSuccess(Listed, await sdk.models.retrieve(model)).id,
      async listModels() {
        const models: ListedModel[] = [];
        for await (const model of sdk.models.list({ limit: 100 })) {
          const { id, line, retires_at: retiresAt } = parseSuccess(Listed, model);
          // Null says that the model is of no line. A gateway that lacks the field says nothing.
          models.push({ id, line: line === undefined ? lineOf(id) : line, retiresAt: retiresAt?.slice(0, 10) ?? null });
        }
        return models;
      },
    };
  },
};
