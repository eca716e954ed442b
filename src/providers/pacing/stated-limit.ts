import type { ResponseHeaders } from "../client.ts";

/** In requests of average size. */
export interface StatedLimit {
  onTokens: boolean;
  perSecond: number;
  remaining: number;
}

/** Limits are by the minute. Anthropic's on tokens are left out: they count what a reply takes, not its cap. */
const HEADERS = [
  { onTokens: false, limit: "x-ratelimit-limit-requests", remaining: "x-ratelimit-remaining-requests" },
  { onTokens: true, limit: "x-ratelimit-limit-tokens", remaining: "x-ratelimit-remaining-tokens" },
  { onTokens: false, limit: "anthropic-ratelimit-requests-limit", remaining: "anthropic-ratelimit-requests-remaining" },
];

/** Of the limits that a reply's headers state, the one nearest to running dry. */
export function statedLimit(headers: ResponseHeaders | undefined, meanTokens: number): StatedLimit | undefined {
  return HEADERS.map(({ onTokens, limit, remaining }) => {
    const inRequests = (name: string): number => Number(headers?.get(name) ?? Number.NaN) / (onTokens ? meanTokens : 1);
    return { onTokens, perSecond: inRequests(limit) / 60, remaining: inRequests(remaining) };
  })
    .filter(({ perSecond, remaining }) => perSecond > 0 && remaining >= 0)
    .sort((a, b) => a.remaining - b.remaining)[0];
}
