import { estimateText } from "../pricing/tokens.ts";
import type { Provider } from "../provider.ts";
import { bearer } from "../provider.ts";
import { chatFormat } from "../wire/chat.ts";
import { responsesFormat } from "../wire/responses.ts";
import { openai } from "./openai.ts";

/** Any server that speaks OpenAI's APIs. Each default is the one that most of them take. */
export const compatible: Provider = {
  apis: {
    // Gateways take the effort in the Responses API's spelling too.
    chat: chatFormat({ capName: "max_tokens", developerRole: false, rareSampling: { effort: "reasoning.effort" } }),
    responses: responsesFormat({ developerRole: false }),
  },
  keys: ["API_KEY"],
  authorise: bearer,
  estimateInput: estimateText,
  openAccount: openai.openAccount,
};
