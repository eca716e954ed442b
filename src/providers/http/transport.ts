import { brotliDecompressSync, unzipSync } from "node:zlib";
import type { Dispatcher } from "undici";
import { messageOf } from "../../core/errors.ts";
import { tryJson } from "../../core/json.ts";
import type { ResponseHeaders } from "../client.ts";
import { ProviderError } from "../client.ts";
import { failureOf } from "../wire/failure.ts";
import type { Endpoint } from "./endpoint.ts";
import { secretsOf } from "./secrets.ts";

export interface HttpRequest {
  method: string;
  url: URL;
  headers: Record<string, string>;
  body?: string | Buffer;
  /** By default, room for a batch's results. */
  maxReplyMb?: number;
}

/**
 * Resolves only for a success, and else throws a `ProviderError`. The time-out covers the whole reply, body included.
 */
export type Transport = (
  request: HttpRequest,
  timeoutMs: number,
) => Promise<{ text: string; headers: ResponseHeaders }>;

/** The call's own time-out is the only one: the defaults would end a slow reasoning call after five minutes. */
const POOL = { headersTimeout: 0, bodyTimeout: 0 };

/** Some gateways compress a reply though they were not asked to. */
const DECODERS = new Map([
  ["gzip", unzipSync],
  ["deflate", unzipSync],
  ["br", brotliDecompressSync],
]);

const oversize = (megabytes: number): ProviderError =>
  new ProviderError("case", `The reply is over the limit of ${megabytes} MB.`, { maybeBilled: true, oversize: true });

function decode({ headers, body }: Exchange, maxMb: number): string {
  const encoding = String(headers["content-encoding"]).toLowerCase();
  try {
    return (DECODERS.get(encoding)?.(body, { maxOutputLength: maxMb * 2 ** 20 }) ?? body).toString();
  } catch (error) {
    if (error instanceof RangeError) throw oversize(maxMb);
    throw new ProviderError("transient", `The reply is not valid ${encoding}.`, {
      maybeBilled: true,
      unreadable: true,
    });
  }
}

async function openDispatcher({ baseURL, proxy }: Endpoint): Promise<Dispatcher> {
  // Bundled, a CommonJS module that is loaded late has only its default export.
  const { EnvHttpProxyAgent, Pool } = (await import("undici")).default;
  if (!proxy) return new Pool(new URL(baseURL).origin, POOL);
  return new EnvHttpProxyAgent({ ...POOL, httpProxy: proxy.uri, httpsProxy: proxy.uri, noProxy: proxy.except });
}

interface Exchange {
  status: number;
  headers: Record<string, unknown>;
  body: Buffer;
}

/** Unlike `request`, `dispatch` tells whether the request left, and so whether a failed one may have been billed. */
function exchange(
  dispatcher: Dispatcher,
  options: Dispatcher.DispatchOptions,
  timeoutMs: number,
  maxMb: number,
): Promise<Exchange> {
  return new Promise((resolve, reject) => {
    let sent: Dispatcher.DispatchController | undefined;
    let late: Error | undefined;
    let head = { status: 0, headers: {} };
    const chunks: Buffer[] = [];
    let bytes = 0;
    const fail = (error: Error & { code?: string }): void => {
      clearTimeout(timer);
      const [{ host }, cause] = [new URL(String(options.origin)), messageOf(error) || error.code];
      reject(
        sent
          ? new ProviderError("transient", `The call to ${host} broke off: ${cause}`, { maybeBilled: true })
          : new ProviderError("unreachable", `Could not connect to ${host}: ${cause}`),
      );
    };
    const timer = setTimeout(() => {
      late = new Error(`timed out after ${timeoutMs / 1000} s`);
      fail(late);
      sent?.abort(late);
    }, timeoutMs);
    dispatcher.dispatch(options, {
      onRequestStart(controller) {
        sent = controller;
        if (late) controller.abort(late);
      },
      onResponseStart(_, status, headers) {
        head = { status, headers };
      },
      onResponseData(controller, chunk) {
        chunks.push(chunk);
        bytes += chunk.length;
        if (bytes <= maxMb * 2 ** 20) return;
        reject(oversize(maxMb));
        controller.abort(oversize(maxMb));
      },
      onResponseEnd() {
        clearTimeout(timer);
        resolve({ ...head, body: Buffer.concat(chunks) });
      },
      onResponseError: (_, error) => fail(error),
    });
  });
}

/** Keeps connections alive, reaches only the endpoint's own origin, and follows no redirect. */
export async function openTransport(endpoint: Endpoint): Promise<Transport> {
  const dispatcher = await openDispatcher(endpoint);
  const { origin } = new URL(endpoint.baseURL);
  const secrets = secretsOf(endpoint);

  return async (request, timeoutMs) => {
    const { method, url, body, maxReplyMb = 256 } = request;
    const sent = {
      "user-agent": "bakeoff",
      ...request.headers,
      ...(await endpoint.authorise(request)),
      ...endpoint.headers,
    };
    const path = url.pathname + url.search;
    const reply = await exchange(dispatcher, { origin, path, method, headers: sent, body }, timeoutMs, maxReplyMb);
    const text = secrets.hideInReply(decode(reply, maxReplyMb), body);
    const headers = { get: (name: string) => reply.headers[name.toLowerCase()]?.toString() ?? null };
    if (reply.status >= 300) throw failureOf(reply.status, tryJson(text)?.value ?? text, headers);
    return { text, headers };
  };
}
