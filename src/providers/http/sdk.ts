import { z } from "zod";
import type { Transport } from "./transport.ts";

const TIMEOUT_MS = 120_000;

/** What both vendors' SDKs take. */
export interface SdkOptions {
  baseURL: string;
  apiKey: string;
  maxRetries: 0;
  logLevel: "off";
  fetch: typeof fetch;
}

/** Carries a failure through an SDK, which would replace any error whose text speaks of a time-out. */
export class CarriedError extends Error {
  constructor(readonly failure: unknown) {
    super("The request failed.");
  }
}

/**
 * Sends an SDK's requests over the transport, which alone says who calls. An SDK adds keys and headers from the
 * process, which may be meant for another server, so only those that describe the content go through.
 */
export function sdkOptions(baseURL: string, transport: Transport): SdkOptions {
  // An SDK may append its path to a query, so the query is put back afterwards.
  const { origin, pathname, searchParams } = new URL(baseURL);
  async function fetch(input: string | URL | Request, init?: RequestInit): Promise<Response> {
    const request = new Request(input, init);
    const url = new URL(request.url);
    for (const [name, value] of searchParams) url.searchParams.set(name, value);
    const headers = Object.fromEntries([...request.headers].filter(([name]) => /^(accept|content-type)$/.test(name)));
    const body = request.body ? Buffer.from(await request.arrayBuffer()) : undefined;
    const reply = await transport({ method: request.method, url, headers, body }, TIMEOUT_MS).catch((error: unknown) =>
      Promise.reject(new CarriedError(error)),
    );
    return new Response(reply.text, { headers: { "content-type": reply.headers.get("content-type") ?? "" } });
  }
  // Without `Response`, an SDK finds that class by fetching a `data:` URL. The pipeline retries, alike for all vendors.
  return {
    baseURL: origin + pathname,
    apiKey: "unused",
    maxRetries: 0,
    logLevel: "off",
    fetch: Object.assign(fetch, { Response }),
  };
}

export const Created = z.object({ id: z.string() });

const CLOCK_SKEW_MS = 5 * 60_000;

/** The earliest that a vendor's clock can have shown at this time by ours. */
export const earliest = (time: Date): number => time.getTime() - CLOCK_SKEW_MS;

export async function readJsonLines<T>(schema: z.ZodType<T>, reply: Response): Promise<T[]> {
  const lines = (await reply.text()).split("\n").filter((line) => line.trim());
  return lines.map((line) => schema.parse(JSON.parse(line)));
}
