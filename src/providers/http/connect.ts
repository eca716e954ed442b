import { messageOf } from "../../core/errors.ts";
import { tryJson } from "../../core/json.ts";
import { clip, oneLine } from "../../text/abridge.ts";
import type { Batches, Client, Credentials, VendorAccount } from "../client.ts";
import { ProviderError } from "../client.ts";
import { providerNamed, wireFormatOf } from "../lookup.ts";
import type { Endpoint } from "./endpoint.ts";
import { endpointOf } from "./endpoint.ts";
import { CarriedError, sdkOptions } from "./sdk.ts";
import { type Secrets, secretsOf } from "./secrets.ts";
import type { Transport } from "./transport.ts";
import { openTransport } from "./transport.ts";

/** Over thirty times the longest reply that any model writes. */
const MAX_REPLY_MB = 16;

const JSON_HEADERS = { accept: "application/json", "content-type": "application/json" };

function toProviderError(error: unknown): ProviderError {
  if (error instanceof ProviderError) return error;
  if (error instanceof CarriedError) return toProviderError(error.failure);
  if (error instanceof Error && error.cause instanceof CarriedError) return toProviderError(error.cause);
  return new ProviderError("transient", messageOf(error));
}

/** For `catch`: throws only a `ProviderError`, free of the secrets that servers echo. */
function rethrowerFor(secrets: Secrets): (error: unknown) => never {
  return (error) => {
    const { kind, message, details } = toProviderError(error);
    throw new ProviderError(kind, secrets.hideInMessage(message), details);
  };
}

/** Model calls skip the SDKs, which would triple their CPU and add nothing: the wire format has built the body. */
function senderFor({ baseURL }: Endpoint, transport: Transport, secrets: Secrets): Client["send"] {
  return async (model, body, timeoutMs) => {
    const url = new URL(baseURL);
    url.pathname = url.pathname.replace(/\/$/, "") + wireFormatOf(model).path(model);
    const request = {
      method: "POST",
      url,
      headers: JSON_HEADERS,
      body: JSON.stringify(body),
      maxReplyMb: MAX_REPLY_MB,
    };
    const { text, headers } = await transport(request, timeoutMs);
    const parsed = tryJson(text);
    secrets.hideInRemarks(parsed?.value);
    if (parsed) return { response: parsed.value, headers };
    const message = `The reply is not JSON: it begins ${JSON.stringify(clip(oneLine(text), 80))}. Check the provider's base URL.`;
    throw new ProviderError("transient", message, { maybeBilled: true, unreadable: true });
  };
}

/** Throws an `InputError` that names any missing variable. Calls nothing. */
export async function connect(name: string, credentials: Credentials): Promise<Client> {
  const provider = providerNamed(name);
  const endpoint = endpointOf(name, credentials);
  const transport = await openTransport(endpoint);
  const secrets = secretsOf(endpoint);
  const [send, rethrow] = [senderFor(endpoint, transport, secrets), rethrowerFor(secrets)];

  let account: Promise<VendorAccount> | undefined;
  async function withAccount<Result>(use: (account: VendorAccount) => Result | Promise<Result>): Promise<Result> {
    if (!provider.openAccount) throw new ProviderError("denied", `The provider ${name} has no listings or batches.`);
    account ??= provider.openAccount(sdkOptions(endpoint.baseURL, transport));
    return account.then(use).catch(rethrow);
  }
  const withBatches = <Result>(use: (batches: Batches) => Promise<Result>): Promise<Result> =>
    withAccount(({ batches }) => use(batches as Batches));

  return {
    send: (model, body, timeoutMs) => send(model, body, timeoutMs).catch(rethrow),
    listModels: async () => (provider.openAccount ? withAccount((opened) => opened.listModels()) : []),
    resolveAlias: async (model) => provider.openAccount && withAccount((opened) => opened.resolveAlias?.(model)),
    batches: provider.batches
      ? {
          submit: (...args) => withBatches((batches) => batches.submit(...args)),
          find: (submission) => withBatches((batches) => batches.find(submission)),
          results: (batch) => withBatches((batches) => batches.results(batch)),
          cancel: (batch) => withBatches((batches) => batches.cancel(batch)),
        }
      : undefined,
  };
}
