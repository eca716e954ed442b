import { z } from "zod";
import { type FailureKind, ProviderError, type ResponseHeaders } from "../client.ts";
import { lenient, text } from "./lenient.ts";

const MAX_MESSAGE_LENGTH = 600;
const identifier = lenient(z.union([z.string(), z.number()]));

const Fault = z.object({
  message: text,
  type: identifier,
  code: identifier,
  param: identifier,
  details: lenient(z.object({ error_code: identifier })),
});
type Fault = z.infer<typeof Fault>;

/** Servers wrap the fault in `error`, in a list, in both or in neither, and some send bare text. */
function faultIn(body: unknown): Fault {
  if (typeof body === "string") return { message: body };
  if (Array.isArray(body)) return faultIn(body[0]);
  if (body instanceof Object && "error" in body && body.error) return faultIn(body.error);
  const fault = Fault.safeParse(body).data;
  return { ...fault, message: fault?.message ?? JSON.stringify(body) };
}

interface Rule {
  kind: FailureKind;
  statuses?: number[];
  /** Matched against the fault's type and codes. */
  codes?: RegExp;
  words?: RegExp;
}

/** The first that fits wins: both vendors report an empty account as a 429, and Anthropic also as a 400. */
const RULES: Rule[] = [
  {
    kind: "out-of-money",
    statuses: [402],
    codes: /insufficient_quota|credit_balance|spend_limit|usage_limit_exceeded|billing_/,
    words: /credit balance is too low|API usage limits/i,
  },
  // OpenAI's 429 for one request that is larger than a whole minute's quota, which no wait will cure.
  { kind: "case", statuses: [413], codes: /request_too_large/, words: /^request too large/i },
  { kind: "throttled", statuses: [429], codes: /rate_limit|slow_down/ },
  {
    kind: "case",
    codes: /context_length|above_max_length|content_filter|invalid_prompt|_policy/,
    words:
      /(prompt|input) is too long|maximum context length|exceeds? (the )?(available )?context|exceeds the maximum number of tokens|was flagged|content filtering policy/i,
  },
  // A bare 403 may be a firewall that dislikes one case, so it is left to be `rejected`.
  {
    kind: "denied",
    statuses: [401, 404],
    codes:
      /authentication_error|permission_error|not_found|invalid_api_key|data_residency|organization_on_hold|cmek_(key_disabled|not_approved)/,
    words: /API key not valid/i,
  },
];

function kindOf(status: number, codes: string, message: string): FailureKind {
  const rule = RULES.find(
    (rule) => rule.statuses?.includes(status) || rule.codes?.test(codes) || rule.words?.test(message),
  );
  if (rule) return rule.kind;
  if (status >= 500 || status === 408 || status === 409) return "transient";
  return status >= 400 || codes.includes("invalid_request") ? "rejected" : "transient";
}

function retryAfterMs(headers: ResponseHeaders | undefined): number | undefined {
  const precise = headers?.get("retry-after-ms");
  const plain = headers?.get("retry-after");
  if (precise && Number(precise) >= 0) return Number(precise);
  if (!plain) return undefined;
  const wait = Number.isNaN(Number(plain)) ? Date.parse(plain) - Date.now() : Number(plain) * 1000;
  return Number.isFinite(wait) ? Math.max(0, wait) : undefined;
}

/** The call reached the model, or may have, before it failed. */
const MAYBE_BILLED_STATUSES = [200, 502, 504, 524];

/** In llama.cpp, calls that each fit can overflow the context together, and so can their retries. */
const adviceOn = (message: string): string =>
  /context size has been exceeded/i.test(message)
    ? ". Calls in flight share the server's context: enlarge it, or lower `concurrency`."
    : "";

/** What an error body means. `status` is 200 where the failure came inside a success or a batch's results. */
export function failureOf(status: number, body: unknown, headers?: ResponseHeaders): ProviderError {
  if (status >= 300 && status < 400) {
    const advice = `The server redirects (HTTP ${status}), and keys follow no redirect. Correct the base URL.`;
    return new ProviderError("denied", advice);
  }
  const { message = "", type, code, param, details } = faultIn(body);
  const codes = [...new Set([type, code, details?.error_code])].filter(Boolean).join(", ");
  // OpenRouter puts the status that it could no longer send into `code`.
  const kind = kindOf(status === 200 && typeof code === "number" ? code : status, codes, message);
  const facts = [`HTTP ${status}`, codes, param && `parameter ${param}`].filter(Boolean).join(", ");
  const cause = message.slice(0, MAX_MESSAGE_LENGTH).trim() || "No cause given";
  return new ProviderError(kind, `${cause} (${facts})${adviceOn(message)}`, {
    status,
    retryAfterMs: retryAfterMs(headers),
    headers,
    maybeBilled: MAYBE_BILLED_STATUSES.includes(status) && (kind === "transient" || kind === "case"),
  });
}

/** Parses what a server sent with a 200. */
export function parseSuccess<T>(schema: z.ZodType<T>, body: unknown): T {
  if (body instanceof Object && "error" in body && body.error) throw failureOf(200, body);
  const { data, error } = schema.safeParse(body);
  if (!error) return data;
  const where = error.issues[0]?.path.join(".") || "its top level";
  throw new ProviderError("transient", `The reply does not have this API's shape, at ${where}.`, {
    maybeBilled: true,
    unreadable: true,
  });
}
