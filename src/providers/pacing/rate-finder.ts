import { z } from "zod";

/** What is known of a quota's rate. Here a request is one of average size, and rates are by the second. */
export const Search = z.object({
  rate: z.number(),
  /** How much the rate grows over one horizon with no 429. */
  probe: z.number(),
  /** What has lately got in, and in what time. While a quota is dry, their ratio is its rate. */
  admitted: z.number(),
  seconds: z.number(),
  /** Whether anything has got in since the last cut. */
  answering: z.boolean(),
});
export type Search = z.infer<typeof Search>;

export interface Traffic {
  sent: number;
  refused: number;
  seconds: number;
}

const SLOWEST = 1 / 60;
const LEAST_PROBE = 0.008;
const MOST_PROBE = 0.6;
/** Each horizon with no 429 multiplies the probe by this, since the quota has grown or others have left it. */
const PROBE_GROWTH = 5;
/** One 429 takes at most this much off the rate. */
const DEEPEST_CUT = 0.2;
/** Each 429 discards this much of the past, so that a wave of them is judged by the present. */
const FORGOTTEN = 0.06;
/** A probe past this shortens the memory in proportion: the past was slower than the quota. */
const BOLD_PROBE = 0.05;
const REMEMBERED_HORIZONS = 2.5;

/** The requests that it takes to judge a rate: a hundred, and three seconds' worth. */
const horizonOf = (rate: number): number => Math.max(100, 3 * rate);

export const startSearch = (rate: number): Search => ({
  rate,
  probe: LEAST_PROBE,
  admitted: 0,
  seconds: 0,
  answering: false,
});

/** After a 429 the rate falls to what has lately got in. Without one it grows, ever faster. */
export function adjust(before: Search, traffic: Traffic): Search {
  const { rate, probe } = before;
  const gotIn = traffic.sent - traffic.refused;
  const answering = before.answering || gotIn >= 0.5;
  // An outage says nothing about the rate.
  if (!answering && traffic.refused > 0) return before;
  const memory = ((REMEMBERED_HORIZONS * horizonOf(rate)) / rate) * Math.min(1, BOLD_PROBE / probe);
  const kept = Math.min(1, memory / (before.seconds + traffic.seconds)) * (1 - FORGOTTEN) ** traffic.refused;
  const past = { admitted: before.admitted * kept + gotIn, seconds: before.seconds * kept + traffic.seconds };

  if (traffic.refused === 0) {
    const horizons = gotIn / horizonOf(rate);
    const bolder = Math.min(MOST_PROBE, probe * PROBE_GROWTH ** horizons);
    return { ...past, rate: rate * (1 + probe * horizons), probe: bolder, answering };
  }
  // One more than was counted, or a quota of under one a second would seem to admit nothing.
  const measured = (past.admitted + 1) / past.seconds;
  const cut = Math.min(rate, Math.max(measured, rate * (1 - DEEPEST_CUT) ** traffic.refused, SLOWEST));
  // A deep cut is a rough one, so the way back up is as quick.
  return { ...past, rate: cut, probe: Math.max(LEAST_PROBE, MOST_PROBE * (1 - cut / rate)), answering: false };
}
