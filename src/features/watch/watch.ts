import { randomUUID } from "node:crypto";
import pMap from "p-map";
import { ConflictError, DamageError, messageOf, NotFoundError, unless } from "../../core/errors.ts";
import { Run } from "../../core/run.ts";
import { MICROS_PER_USD } from "../../core/trial.ts";
import { isWorking, startRun } from "../../pipeline/control.ts";
import { readLedger, unreserved } from "../../pipeline/ledger.ts";
import type { Runner, Services } from "../../pipeline/services.ts";
import { noticeMail } from "../../report/mail.ts";
import { readDeletion } from "../../store/deletions.ts";
import { collections, keys, slug } from "../../store/keys.ts";
import { readPushed, watchedSuites } from "../../store/pushed-suites.ts";
import type { RunSpec } from "../../store/run-spec.ts";
import { readSpec } from "../../store/runs.ts";
import { entryHash } from "../../suite/freeze/fingerprint.ts";
import type { Watch } from "../../suite/settings.ts";
import type { FrozenEntry, Snapshot } from "../../suite/snapshot.ts";
import { actOn, firstState, leftThisMonth, monthOf, requeueWithout } from "./act.ts";
import { observe } from "./observe.ts";
import { type Newcomer, type Rerun, WatchState } from "./state.ts";

const MAIL_CLAIM_MS = 5 * 60_000;

export interface WatchEvent {
  suite: string;
  kind: "rerun" | "notice" | "error" | "unchanged";
  message: string;
  run?: string;
}

const idOf = (model: string): string => model.slice(0, 80);

/** The pushed suite, with each new model entered as a challenger that is asked as its forerunner is. */
function specOf(snapshot: Snapshot, watch: Watch, { run, usd, triggers, newcomers }: Rerun): Omit<RunSpec, "version"> {
  const added = newcomers.flatMap(({ like, model, price }): FrozenEntry[] => {
    const forerunner = snapshot.entries.find(({ id }) => id === like);
    if (!forerunner || snapshot.entries.some((entry) => entry.id === model || entry.model === model)) return [];
    const role = forerunner.role === "cheap" ? "cheap" : "challenger";
    const entry: FrozenEntry = { ...forerunner, id: idOf(model), role, model, price, pinned: undefined };
    return [{ ...entry, hash: entryHash(entry) }];
  });
  return {
    id: run,
    snapshot: { ...snapshot, entries: [...snapshot.entries, ...added], budgetUsd: usd || undefined },
    origin: { kind: "watch", trigger: triggers.join(" ") },
    batch: watch.batch,
  };
}

/** One check of one suite. Any part of it may be cut short or run twice. */
class SuiteWatcher {
  readonly events: WatchEvent[] = [];

  constructor(
    private readonly services: Services,
    private readonly runner: Runner,
    private readonly suite: string,
    private readonly now: Date,
  ) {}

  async run(): Promise<void> {
    const snapshot = await readPushed(this.services.store, this.suite);
    const { watch } = snapshot;
    if (!watch) return;
    for (const rerun of (await this.#edit(() => {})).reruns) {
      // It goes on counting at its whole budget.
      await this.#refresh(rerun).catch((error: unknown) => {
        if (!(error instanceof DamageError)) throw error;
        this.tell("error", error.message);
      });
    }
    const seen = await observe(this.services.providers, snapshot, (usd) => this.#charge(watch, usd));
    for (const { provider, message } of seen.errors) this.tell("error", `${provider}: ${message}`);
    const { reruns } = await this.#edit((state) => actOn(state, snapshot, watch, seen, this.now));
    await this.#sendMail(snapshot.notify);
    for (const rerun of reruns) if (rerun.status === "due") await this.#start(specOf(snapshot, watch, rerun), rerun);
  }

  tell(kind: WatchEvent["kind"], message: string, run?: string): void {
    this.events.push({ suite: this.suite, kind, message, run });
  }

  #edit(edit: (state: WatchState) => void): Promise<WatchState> {
    return this.services.store.records.update(collections.watches, slug(this.suite), WatchState, (stored) => {
      const state = structuredClone(stored) ?? firstState(this.now);
      edit(state);
      return state;
    });
  }

  async #mark(run: string, status: Rerun["status"]): Promise<void> {
    await this.#edit(({ reruns }) => {
      for (const rerun of reruns) if (rerun.run === run && rerun.status !== "ended") rerun.status = status;
    });
  }

  async #charge(watch: Watch, usd: number): Promise<void> {
    const month = monthOf(this.now);
    await this.#edit((state) => {
      if (usd > 0 && usd > leftThisMonth(state, watch, this.now))
        throw new Error("The monthly cap is spent, so aliases are not checked.");
      state.probesUsd = { [month]: (state.probesUsd[month] ?? 0) + usd };
    });
  }

  /** A rerun that has ended counts at what it spent, or if deleted first at its budget. One whose process has died is due again. */
  async #refresh({ run: id, status }: Rerun): Promise<void> {
    const { store } = this.services;
    if (status === "ended") return;
    const run = await store.records.get(collections.runs, id, Run);
    if (!run) return (await readDeletion(store, id)) && this.#mark(id, "ended");
    if (run.status === "running") return this.#mark(id, (await isWorking(this.runner, run)) ? "started" : "due");
    const ledger = await readLedger(store, id);
    const usd = (ledger.cap - unreserved(ledger)) / MICROS_PER_USD;
    const isCulprit = ({ model }: Newcomer): boolean => run.halt?.reason === "set-up" && run.halt.entry === idOf(model);
    await this.#edit((state) => {
      const rerun = state.reruns.find((each) => each.run === id && each.status !== "ended");
      if (!rerun) return;
      Object.assign(rerun, { status: "ended", usd });
      const culprit = rerun.newcomers.find(isCulprit);
      if (culprit) requeueWithout(state, rerun, culprit);
    });
  }

  async #start(fresh: Omit<RunSpec, "version">, rerun: Rerun): Promise<void> {
    const { store } = this.services;
    // The suite may have been pushed again since a check that crashed stored this spec.
    const spec = (await readSpec(store, fresh.id).catch(unless(NotFoundError))) ?? fresh;
    try {
      await startRun(store, this.runner, spec);
      this.tell("rerun", rerun.triggers.join(" "), spec.id);
    } catch (error) {
      if (!(error instanceof ConflictError)) throw error;
    }
    await this.#mark(spec.id, "started");
  }

  async #sendMail(to: string[]): Promise<void> {
    const claim = { claimedBy: randomUUID(), claimedUntil: this.now.getTime() + MAIL_CLAIM_MS };
    const { outbox } = await this.#edit(({ outbox }) => {
      for (const mail of outbox) if (mail.claimedUntil <= this.now.getTime()) Object.assign(mail, claim);
    });
    for (const { key, subject, body } of outbox.filter(({ claimedBy }) => claimedBy === claim.claimedBy)) {
      this.tell("notice", body);
      try {
        const copy = keys.notice(this.suite, key);
        await this.services.mail(noticeMail(`${this.suite}: ${subject}`, [body]), { to, copy });
        await this.#edit((state) => void (state.outbox = state.outbox.filter((mail) => mail.key !== key)));
      } catch (error) {
        this.services.log("mail-failed", { suite: slug(this.suite), message: messageOf(error) });
      }
    }
  }
}

/** Checks every watched suite once, and starts the reruns that are due. One suite's failure holds up no other. */
export async function watch(services: Services, runner: Runner, now: Date): Promise<{ events: WatchEvent[] }> {
  const checkSuite = async (suite: string): Promise<WatchEvent[]> => {
    const watcher = new SuiteWatcher(services, runner, suite, now);
    await watcher.run().catch((error: unknown) => watcher.tell("error", messageOf(error)));
    if (watcher.events.length === 0) watcher.tell("unchanged", "Nothing calls for a rerun.");
    return watcher.events;
  };
  const damaged: WatchEvent[] = [];
  const suites = await watchedSuites(services.store, ({ summary }, suite) =>
    damaged.push({ suite, kind: "error", message: `${summary} Push the suite again.` }),
  );
  return { events: [...damaged, ...(await pMap(suites, checkSuite, { concurrency: 8 })).flat()] };
}
