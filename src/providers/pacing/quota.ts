import { z } from "zod";
import { Period, startPeriod, watchPeriod } from "./overload.ts";
import { adjust, Search, startSearch, type Traffic } from "./rate-finder.ts";

/** `backlogged` means that it would send more if it could. `admitted` is by the second. */
const Member = z.object({ id: z.string(), at: z.number(), admitted: z.number(), backlogged: z.boolean() });
type Member = z.infer<typeof Member>;

const Paced = z.object({
  state: z.literal("paced"),
  search: Search,
  period: Period,
  members: z.array(Member),
  /** How far the members were through their round of one request each, from 0 to 1, and when. */
  lap: z.number(),
  lapAt: z.number(),
});
type Paced = z.infer<typeof Paced>;

/** `tolerated` is the share of requests that may get a 429 before pacing starts again. */
const Overloaded = z.object({ state: z.literal("overloaded"), tolerated: z.number() });

const LAPSED = { version: 1, until: 0, state: "overloaded", tolerated: 0 } as const;

/** What all the pacers of one provider and model know. It means nothing after `until`, or in another shape. */
export const Quota = z
  .object({ version: z.literal(1), until: z.number() })
  .and(z.discriminatedUnion("state", [Paced, Overloaded]))
  .catch(LAPSED);
export type Quota = z.infer<typeof Quota>;

/** Where a `Quota` is kept. `change` may run more than once, even on its own result. */
export interface QuotaRecord {
  get(): Promise<Quota | undefined>;
  update(change: (current: Quota | undefined) => Quota): Promise<Quota>;
}

/** The vendor's stated rate, and the share of 429s that the pacer put up with before it joined. */
export interface Joining {
  most: number;
  tolerated: number;
}

/** One pacer's traffic since its last report. */
export interface TrafficReport extends Traffic {
  id: string;
  at: number;
  backlogged: boolean;
  /** On a pacer's first report, which covers its last second unpaced. */
  joining?: Joining;
}

/** A rate is kept this long after it last held anyone back. */
const KEPT_MS = 3 * 60_000;
const OVERLOAD_MS = 15 * 60_000;
const MISSED_BEATS = 3;
const MOST_TOLERATED = 0.7;
/** The record takes about ten writes a second at most, however many pacers there are. */
export const beatMs = ({ members }: Paced): number => Math.max(1000, 100 * members.length);

export const toleratedBy = (quota: Quota | undefined, now: number): number =>
  quota?.state === "overloaded" && now < quota.until ? quota.tolerated : 0;

export const isPaced = (quota: Quota | undefined, now: number): quota is Quota & Paced =>
  quota?.state === "paced" && now < quota.until;

/** The rate for one member: equal for all that have a backlog, after the others have had what they use. */
export function shareOf({ search, members }: Paced, id: string): number {
  const others = members.filter((member) => member.id !== id);
  const uses = others.filter(({ backlogged }) => !backlogged).map(({ admitted }) => admitted);
  let [left, takers] = [search.rate, others.length + 1];
  for (const used of uses.sort((a, b) => a - b)) if (used < left / takers) [left, takers] = [left - used, takers - 1];
  return left / takers;
}

const lapOf = (quota: Paced, id: string, now: number): number =>
  (quota.lap + (shareOf(quota, id) * (now - quota.lapAt)) / 1000) % 1;

/** Where in its gap between requests a member should be, so that members take turns. Undefined if it is alone. */
export function phaseOf(quota: Paced, id: string, now: number): number | undefined {
  const ids = quota.members.filter((member) => member.backlogged || member.id === id).map((member) => member.id);
  return ids.length > 1 ? ids.indexOf(id) / ids.length - lapOf(quota, id, now) : undefined;
}

function withMember<T extends Paced>(quota: T, { id, at, sent, refused, seconds, backlogged }: TrafficReport): T {
  const live = quota.members.filter((member) => at - member.at <= MISSED_BEATS * beatMs(quota));
  const own: Member = { id, at, admitted: Math.max(0, sent - refused) / seconds, backlogged };
  // Members keep their places, which are the order of their turns.
  const members = [...new Map([...live, own].map((member) => [member.id, member])).values()];
  return { ...quota, members, lap: lapOf(quota, id, at), lapAt: at };
}

function joined(before: Quota, report: TrafficReport, { most, tolerated }: Joining): Quota {
  const { at, sent, refused } = report;
  if (toleratedBy(before, at) > tolerated) return before;
  const admitted = Math.max(0, sent - refused);
  if (isPaced(before, at)) {
    // What it got in unpaced came on top of the others' rate.
    const { rate } = before.search;
    const search = { ...before.search, rate: Math.max(rate, Math.min(most, rate + admitted)) };
    return { ...withMember(before, report), search };
  }
  // One that came to a quota already dry got nothing in, and has to claim a part.
  const search = startSearch(Math.min(most, Math.max(1, admitted, sent / 2)));
  const fresh = { search, period: startPeriod(at), members: [], lap: 0, lapAt: at };
  return withMember({ version: 1, until: at + KEPT_MS, state: "paced", ...fresh }, report);
}

export function withReport(before: Quota = LAPSED, report: TrafficReport): Quota {
  const { id, at, joining } = report;
  if (before.state === "paced" && before.members.some((member) => member.id === id && member.at === at)) return before;
  if (joining) return joined(before, report, joining);
  if (!isPaced(before, at)) return before;

  const quota = withMember(before, report);
  if (!quota.members.some(({ backlogged }) => backlogged)) return quota;
  // All the members report on the same stretch of time.
  const search = adjust(quota.search, { ...report, seconds: report.seconds / quota.members.length });
  const { period, overload } = watchPeriod(quota.period, report, at);
  if (overload === undefined) return { ...quota, until: at + KEPT_MS, search, period };
  return {
    version: 1,
    until: at + OVERLOAD_MS,
    state: "overloaded",
    tolerated: Math.min(MOST_TOLERATED, 2 * overload),
  };
}

export const withoutMember = (quota: Quota = LAPSED, id: string): Quota =>
  quota.state === "paced" ? { ...quota, members: quota.members.filter((member) => member.id !== id) } : quota;
