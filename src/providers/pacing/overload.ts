import { z } from "zod";
import type { Traffic } from "./rate-finder.ts";

/**
 * Tells a quota from an overloaded server, which refuses a share of requests at any rate. As the rate is cut, a quota
 * admits as much as before and its 429s grow rare, while such a server admits less and less. Traffic is judged in periods.
 */
export const Period = z.object({
  since: z.number(),
  sent: z.number(),
  refused: z.number(),
  /** The least throughput of the periods before, and how many of them have set such a low. */
  low: z.number(),
  lows: z.int(),
});
export type Period = z.infer<typeof Period>;

const SHORTEST = { ms: 2000, refused: 10 };
/** A quota that is kept to refuses less than `least`. More than `most` is an outage, or a rate that is far too high. */
const REFUSED_SHARE = { least: 0.02, most: 0.8 };
/** Throughput this many times the low ends a decline. */
const RECOVERY = 2;
const LOWS_OF_OVERLOAD = 4;

export const startPeriod = (since: number, low = 0, lows = 0): Period => ({ since, sent: 0, refused: 0, low, lows });

/** `overload` is the share of requests that the server refuses, once it is clear that slowing down does not help. */
export function watchPeriod(before: Period, traffic: Traffic, now: number): { period: Period; overload?: number } {
  const period = { ...before, sent: before.sent + traffic.sent, refused: before.refused + traffic.refused };
  const { since, sent, refused, low, lows } = period;
  if (now - since < SHORTEST.ms || refused < SHORTEST.refused) return { period };

  const [share, throughput] = [refused / sent, (sent - refused) / (now - since)];
  if (share < REFUSED_SHARE.least || throughput > RECOVERY * low) return { period: startPeriod(now, throughput) };
  if (share > REFUSED_SHARE.most || throughput >= low) return { period: startPeriod(now, low, lows) };
  return { period: startPeriod(now, throughput, lows + 1), overload: lows + 1 >= LOWS_OF_OVERLOAD ? share : undefined };
}
