import type { Model } from "../core/model.ts";
import type { Message, Tool } from "../core/prompt.ts";

/** One finished turn of a tool loop: the vendor's raw reply, to be sent back unchanged, and the tools' answers. */
export interface ToolTurn {
  response: unknown;
  results: { id: string; content: string }[];
}

/** What a model is asked, in no vendor's terms. */
export interface Task {
  messages: Message[];
  tools: Tool[];
  turns: ToolTurn[];
  maxOutputTokens: number;
  seed: number;
}

export type RequestBody = Record<string, unknown>;

/** A request that is ready to send. */
export interface ModelCall {
  model: Model;
  body: RequestBody;
  maxOutputTokens: number;
}

export type FailureKind =
  /** A rate limit: wait and send again. */
  | "throttled"
  /** A server fault, a time-out, a dropped connection, or a 200 that holds a failure. */
  | "transient"
  /** No connection could be made. */
  | "unreachable"
  /** The account is out of credit or at its spending limit. */
  | "out-of-money"
  /** A bad key, no permission, or no such model. */
  | "denied"
  /** The request was refused for a cause that may hold for every case, such as a parameter. */
  | "rejected"
  /** The request was refused for a cause that belongs to this case: too long, or blocked. */
  | "case";

export type ResponseHeaders = Pick<Headers, "get">;

/** Its message never holds a key. */
export class ProviderError extends Error {
  override name = "ProviderError";

  constructor(
    readonly kind: FailureKind,
    message: string,
    readonly details: {
      status?: number;
      retryAfterMs?: number;
      headers?: ResponseHeaders;
      /** The vendor may have done the work, so the budget presumes that it was billed. */
      maybeBilled?: boolean;
      /** A success whose body is not this API's. */
      unreadable?: boolean;
      /** A reply past the limit on size. */
      oversize?: boolean;
    } = {},
  ) {
    super(message);
  }
}

export interface ListedModel {
  id: string;
  /** Its family, such as `sonnet` or `sol`, where one can be told. */
  line: string | null;
  /** ISO date. */
  retiresAt: string | null;
}

export type BatchResult = { id: string } & ({ response: unknown } | { error: ProviderError });

export interface Batches {
  /** `tag` is unique to this submission and begins every request's id. Returns the vendor's id for the batch. */
  submit(model: Model, tag: string, requests: { id: string; body: RequestBody }[]): Promise<string>;
  /** Batches that may be the submission whose reply was lost. The ids in their results tell for certain. */
  find(submission: { tag: string; requests: number; since: Date }): Promise<string[]>;
  /** Undefined until the batch has ended. A request with no result has expired. */
  results(batch: string): Promise<BatchResult[] | undefined>;
  cancel(batch: string): Promise<void>;
}

/** Keys and base URLs by their environment names, from the process or from Secrets Manager. */
export type Credentials = Readonly<Record<string, string | undefined>>;

/** What a provider offers besides model calls. */
export interface VendorAccount {
  /** Every page. */
  listModels(): Promise<ListedModel[]>;
  /** The id behind an alias, where the vendor tells without a paid call. */
  resolveAlias?(model: string): Promise<string | undefined>;
  batches?: Batches;
}

/** One provider's endpoint. Each method makes one attempt, and fails only with a `ProviderError`. */
export interface Client extends Required<Omit<VendorAccount, "batches">>, Pick<VendorAccount, "batches"> {
  send(model: Model, body: RequestBody, timeoutMs: number): Promise<{ response: unknown; headers: ResponseHeaders }>;
}
