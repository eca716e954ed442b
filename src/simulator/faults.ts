import type { z } from "zod";
import { messageOf } from "../core/errors.ts";
import { type HttpReply, newId } from "./http.ts";
import type { Fault, FaultName, Provider } from "./model.ts";

type StatusFault = Extract<Fault, { status: number }>;

/** Thrown where the real API would refuse the request. */
export class Rejection extends Error {
  constructor(readonly fault: Fault) {
    super("The request was rejected.");
  }
}

export function reject(message: string, details: Partial<StatusFault> = {}): never {
  throw new Rejection({ status: 400, message, ...details });
}

/** Parses a body, or rejects it for its first mistake in the vendor's words. */
export function parseBody<Shape>(schema: z.ZodType<Shape>, body: unknown, provider: Provider): Shape {
  const parsed = schema.safeParse(body, { reportInput: true });
  if (parsed.success) return parsed.data;
  const issue = parsed.error.issues[0] as z.core.$ZodIssue;
  const unknown = issue.code === "unrecognized_keys";
  const missing = issue.input === undefined;
  const param = [...issue.path, ...(unknown ? issue.keys.slice(0, 1) : [])].join(".");
  if (provider === "anthropic") {
    reject(`${param}: ${unknown ? "Extra inputs are not permitted" : missing ? "Field required" : issue.message}`);
  }
  if (unknown) reject(`Unknown parameter: '${param}'.`, { code: "unknown_parameter", param });
  if (missing) reject(`Missing required parameter: '${param}'.`, { code: "missing_required_parameter", param });
  reject(`Invalid value for '${param}': ${issue.message}.`, { code: "invalid_value", param });
}

export const EXPIRED_STATUS = 504;

const COMMON: Record<FaultName, StatusFault> = {
  throttled: { status: 429, code: "rate_limit_exceeded", message: "Rate limit reached. Please try again later." },
  overloaded: { status: 503, code: "server_is_overloaded", message: "The server is overloaded." },
  "server-error": { status: 500, message: "The server had an error while processing your request." },
  "out-of-money": { status: 429, code: "insufficient_quota", message: "You exceeded your current quota." },
  blocked: { status: 400, code: "content_policy_violation", message: "The request was blocked by our usage policy." },
  "too-long": {
    status: 400,
    code: "context_length_exceeded",
    message: "Your input exceeds the context window of this model.",
  },
  failed: { status: 200, code: "server_error", message: "The model failed to generate a response." },
  dropped: { status: 500 },
  "cut-body": { status: 200 },
  expired: { status: EXPIRED_STATUS, message: "The request timed out." },
};

const VENDOR: Record<Provider, Partial<Record<FaultName, StatusFault>>> = {
  openai: {},
  anthropic: {
    throttled: { status: 429, message: "This request would exceed your organization's rate limit." },
    overloaded: { status: 529, message: "Overloaded" },
    "out-of-money": {
      status: 429,
      code: "enforced_spend_limit_reached",
      message: "You have reached your spend limit.",
    },
    blocked: { status: 400, message: "Output blocked by content filtering policy" },
    "too-long": { status: 400, message: "prompt is too long: it exceeds the model's context window" },
    failed: { status: 200, message: "Internal server error" },
  },
  gateway: {
    throttled: { status: 429, message: "Too many requests." },
    "out-of-money": { status: 402, message: "Insufficient credits." },
    blocked: { status: 403, message: "This model requires moderation, and your input was flagged." },
    "too-long": { status: 400, message: "The input exceeds this model's maximum context length." },
  },
};

const ANTHROPIC_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  402: "billing_error",
  403: "permission_error",
  404: "not_found_error",
  413: "request_too_large",
  429: "rate_limit_error",
  504: "timeout_error",
  529: "overloaded_error",
};

function openaiType(status: number, code = ""): string {
  if (status === 429) return /quota|credit|spend|usage/.test(code) ? "insufficient_quota" : "requests";
  return status >= 400 && status < 500 ? "invalid_request_error" : "server_error";
}

function errorBody({ status, message = "The request failed.", code, param }: StatusFault, provider: Provider): unknown {
  if (provider === "anthropic") {
    const error = { type: ANTHROPIC_TYPES[status] ?? "api_error", message, details: code && { error_code: code } };
    return { type: "error", request_id: newId("req_"), error };
  }
  // Compatible servers tend to repeat the status as the code, so only the message tells the cause.
  if (provider === "gateway") return { error: { message, code: code ?? status } };
  return { error: { message, type: openaiType(status, code), param: param ?? null, code: code ?? null } };
}

const BREAKS: Partial<Record<FaultName, HttpReply["breaks"]>> = { dropped: "before-reply", "cut-body": "mid-body" };

export function faultReply(fault: Fault, provider: Provider): HttpReply {
  const named = "fault" in fault;
  const error = named ? (VENDOR[provider][fault.fault] ?? COMMON[fault.fault]) : fault;
  return {
    status: error.status,
    headers: fault.headers,
    body: error.body ?? errorBody(error, provider),
    breaks: named ? BREAKS[fault.fault] : undefined,
  };
}

/** Any other error than a `Rejection` came from a model's function, and shows as a 500. */
export const errorReply = (error: unknown, provider: Provider): HttpReply =>
  faultReply(error instanceof Rejection ? error.fault : { status: 500, message: messageOf(error) }, provider);
