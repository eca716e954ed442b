import { z } from "zod";
import type { Price } from "../../core/model.ts";
import type { RecordedOutput } from "../../core/reply.ts";
import { withThinkingApart } from "../../core/thinking.ts";
import type { Transcript } from "../../core/trial.ts";
import { costOf } from "../../providers/pricing/cost.ts";
import { modelIdentity } from "../../providers/request.ts";
import { defineEntryKind } from "../kind.ts";

function transcriptOf(recorded: RecordedOutput, price: Price | undefined): Transcript {
  const { output, stop, latencyMs, toolCalls = [] } = recorded;
  // A tool that counts no tokens, or answers from its cache, records 0.
  const usage = recorded.usage?.input ? recorded.usage : null;
  return {
    version: 1,
    request: null,
    response: null,
    reply: withThinkingApart({
      text: output,
      toolCalls,
      stop,
      vendorStop: null,
      servedModel: null,
      usage,
    }),
    cost: usage && price ? costOf(usage, price, false) : null,
    latencyMs: latencyMs ?? null,
    retries: 0,
    at: new Date().toISOString(),
  };
}

/** Replies that were got elsewhere, and are read from a file. */
export const recorded = defineEntryKind({
  provider: "recorded",
  keys: { outputs: z.string().optional().describe("The file of a `recorded` entry.") },
  mistakes: ({ outputs }) => (outputs ? [] : ["A recorded entry needs `outputs`, the file that holds its replies."]),
  identity: (entry) => ({ model: modelIdentity(entry) }),
  prompted: false,
  paid: false,
  direct: false,
  describe: () => ({ api: null, params: { sent: {}, leftToVendor: [] } }),
  advice: {
    raiseCap: "Record the outputs again with a higher cap",
    addSeeds: "Record more outputs of each case, and set",
  },

  async *respond({ entry, recorded, reply }) {
    const transcript = await reply(1, { make: async () => recorded && transcriptOf(recorded, entry.price) });
    if (transcript) yield transcript;
  },
});
