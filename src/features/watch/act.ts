import { incumbentOf } from "../../core/entry.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Model } from "../../core/model.ts";
import { sum } from "../../stats/sum.ts";
import { slug } from "../../store/keys.ts";
import type { Watch } from "../../suite/settings.ts";
import type { Snapshot } from "../../suite/snapshot.ts";
import { usd } from "../../text/format.ts";
import type { Observations } from "./observe.ts";
import type { Newcomer, Rerun, WatchState } from "./state.ts";

const DAY_MS = 86_400_000;
/** A rerun with much less than the suite's budget would likely spend it and reach no decision. */
const LEAST_SHARE_OF_BUDGET = 0.9;

export const monthOf = (now: Date): string => now.toISOString().slice(0, 7);

export const firstState = (now: Date): WatchState => ({
  version: 1,
  seen: {},
  waiting: { triggers: [], newcomers: [] },
  lastRerunAt: now.toISOString(),
  count: 0,
  reruns: [],
  probesUsd: {},
  noticed: [],
  outbox: [],
});

export function leftThisMonth(state: WatchState, watch: Watch, now: Date): number {
  const month = monthOf(now);
  const reruns = state.reruns.filter((rerun) => rerun.month === month);
  return watch.monthlyBudgetUsd - (state.probesUsd[month] ?? 0) - sum(reruns.map((rerun) => rerun.usd));
}

/** Owes a mail, once for each key. */
function notice(state: WatchState, key: string, subject: string, body: string): void {
  if (state.noticed.includes(key)) return;
  state.noticed.push(key);
  state.outbox.push({ key, subject, body, claimedBy: "", claimedUntil: 0 });
}

/** Records the names, and returns those that are new. At the first sight of a key, none is. */
function firstSeen(state: WatchState, key: string, names: string[]): string[] {
  const before = state.seen[key];
  state.seen[key] = [...new Set([...(before ?? []), ...names])];
  return before ? names.filter((name) => !before.includes(name)) : [];
}

function noteAliases(state: WatchState, { aliases }: Observations): void {
  for (const { model, serves } of aliases) {
    if (firstSeen(state, `alias ${model.provider} ${model.model}`, [serves]).length === 0) continue;
    state.waiting.triggers.push(`${model.model} at ${model.provider} now serves ${serves}.`);
  }
}

function noteLines(state: WatchState, snapshot: Snapshot, { lines }: Observations): void {
  const served = Object.entries(state.seen).flatMap(([key, names]) => (key.startsWith("alias ") ? names : []));
  const tried = new Set([...served, ...snapshot.entries.map(({ model }) => model)]);
  for (const { entry, line, models } of lines) {
    const fresh = firstSeen(
      state,
      `line ${entry.provider} ${line}`,
      models.map(({ id }) => id),
    );
    // One release is often listed twice, with and without its date.
    const isTwin = (id: string): boolean =>
      fresh.some((other) => other.startsWith(id) && /^-\d{4}-?\d\d-?\d\d$/.test(other.slice(id.length)));
    for (const { id, price } of models.filter(({ id }) => fresh.includes(id) && !tried.has(id) && !isTwin(id))) {
      const news = `${id} is new in ${entry.provider}'s ${line} line.`;
      if (price && snapshot.entries.length + state.waiting.newcomers.length < LIMITS.entries) {
        state.waiting.triggers.push(news);
        state.waiting.newcomers.push({ like: entry.id, model: id, price, trigger: news });
        continue;
      }
      const why = price ? `the suite already has ${LIMITS.entries} entries` : "its price is not known";
      const advice = `Add it to the suite, such as \`- { id: ${id}, provider: ${entry.provider}, model: ${id}, price: { input: …, output: … } }\`, and run it.`;
      notice(
        state,
        `unpriced ${entry.provider} ${id}`,
        `${id} is out, and was not tried`,
        `${news} It was not run, since ${why}. ${advice}`,
      );
    }
  }
}

function scheduleRerun(state: WatchState, snapshot: Snapshot, watch: Watch, now: Date): void {
  const left = leftThisMonth(state, watch, now);
  const wanted = Math.min(snapshot.budgetUsd ?? 0, watch.monthlyBudgetUsd);
  if (left < wanted * LEAST_SHARE_OF_BUDGET) {
    // A rerun that is still at work may leave enough when it ends.
    if (state.reruns.some(({ status }) => status !== "ended")) return;
    const body =
      `${state.waiting.triggers.join(" ")} The rerun needs ${usd(wanted)}, and ${usd(Math.max(0, left))} is left of the month's ` +
      `${usd(watch.monthlyBudgetUsd)}. It starts next month, or once you raise \`watch.monthlyBudgetUsd\` and push the suite.`;
    notice(state, `cap ${monthOf(now)} ${state.waiting.triggers.length}`, "a rerun waits for the monthly cap", body);
    return;
  }
  const run = `${slug(snapshot.name)}-watch-${++state.count}`;
  state.reruns.push({ ...state.waiting, run, month: monthOf(now), usd: Math.min(wanted, left), status: "due" });
  state.waiting = { triggers: [], newcomers: [] };
  state.lastRerunAt = now.toISOString();
}

/** A new model that stops a rerun at preflight has been reported. What else the rerun was for still waits for one. */
export function requeueWithout(state: WatchState, { triggers, newcomers }: Rerun, culprit: Newcomer): void {
  state.waiting.triggers.push(...triggers.filter((trigger) => trigger !== culprit.trigger));
  state.waiting.newcomers.push(...newcomers.filter(({ model }) => model !== culprit.model));
}

function adviceOnRetiring(snapshot: Snapshot, { provider, model }: Model): string {
  const incumbent = incumbentOf(snapshot);
  return incumbent.provider === provider && incumbent.model === model
    ? "It is this suite's incumbent. To choose its replacement, add the candidates to `entries`, set `retiring: true` under `decision` with the `margin` that you can bear, and run `bakeoff run SUITE`."
    : "This suite calls it, so choose its successor before then.";
}

/** Turns what was seen into the reruns and mails that are owed. All that is new in one check shares one rerun. */
export function actOn(state: WatchState, snapshot: Snapshot, watch: Watch, seen: Observations, now: Date): void {
  noteAliases(state, seen);
  noteLines(state, snapshot, seen);
  for (const { model, date } of seen.retirements) {
    const body = `${model.provider} retires ${model.model} on ${date}. ${adviceOnRetiring(snapshot, model)}`;
    notice(state, `retirement ${model.provider} ${model.model} ${date}`, `${model.model} retires on ${date}`, body);
  }
  for (const { provider, message } of seen.errors) {
    notice(
      state,
      `error ${provider} ${monthOf(now)}`,
      `the watcher could not check ${provider}`,
      `${message} It tries again at every check, and tells you once a month.`,
    );
  }
  const days = (now.getTime() - Date.parse(state.lastRerunAt)) / DAY_MS;
  if (watch.everyDays && days >= watch.everyDays && state.waiting.triggers.length === 0) {
    state.waiting.triggers.push(
      `The suite asks for a rerun every ${watch.everyDays} days, since a model can drift under an unchanged id.`,
    );
  }
  if (state.waiting.triggers.length > 0) scheduleRerun(state, snapshot, watch, now);
  state.reruns = state.reruns.filter(({ month, status }) => status !== "ended" || month === monthOf(now));
}
