import { setMaxListeners } from "node:events";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { Halt } from "../core/run.ts";
import { collections } from "../store/keys.ts";
import { readRun } from "../store/runs.ts";
import { CANCELLED } from "./control.ts";
import { endLapsedLeases } from "./lapsed-leases.ts";
import { haltRun, isOver, readLedger } from "./ledger.ts";
import { drive } from "./local-driver.ts";
import type { OnInterrupt, Runner, Services } from "./services.ts";
import type { Attempt } from "./state.ts";
import { LEASE_MS } from "./worker/lease.ts";

const POLL_MS = 500;
/** A living holder is heard from within this many polls. */
const POLLS_BEFORE_TELLING = 3;
/** Process ids are reused, and mean nothing on another host, so a holder must also have been heard from. */
const SILENT_FOR_MS = LEASE_MS;

const HUNG_UP: Halt = { reason: "cancelled", message: "Its terminal was closed.", keepsBatches: true };

const Holder = z.object({ run: z.string(), host: z.string(), pid: z.int(), since: z.number() });

/** When a holder was last heard from, in epoch milliseconds. Only a crash leaves it damaged. */
const Heartbeat = z.number().catch(0);

/** The holders in this process that have not ended. */
const atWork = new Set<string>();

function processExists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** Works runs in this process. `onInterrupt` calls its listener on Ctrl-C, until what it returns is called. */
export function localRunner(services: Services, onInterrupt: OnInterrupt): Runner {
  const { store } = services;

  async function work(attempt: Attempt): Promise<void> {
    const halted = new AbortController();
    setMaxListeners(0, halted.signal);
    let cancelling: Promise<unknown> | undefined;
    const stopListening = onInterrupt((hungUp) => {
      // A second Ctrl-C finds no listener, and ends the process at once.
      stopListening();
      cancelling = haltRun(store, attempt, hungUp ? HUNG_UP : CANCELLED).finally(() => halted.abort());
    });
    const poll = async (): Promise<void> => {
      if (isOver(await readLedger(store, attempt.run), attempt)) halted.abort();
      await store.records.update(collections.heartbeats, attempt.run, Heartbeat, () => Date.now());
    };
    // A store that fails here fails the workers too, and they report it.
    const timer = setInterval(() => poll().catch(() => {}), POLL_MS);
    try {
      // The earlier holder is gone, so there is no need to wait for its leases to run out.
      await endLapsedLeases(store, attempt, Infinity);
      await drive({ ...services, halted: halted.signal }, attempt);
      await cancelling;
    } finally {
      clearInterval(timer);
      stopListening();
    }
  }

  /** Until when a holder counts as alive, unless it is heard from again. */
  async function aliveUntil(holder: string): Promise<number> {
    const { run, host, pid, since } = Holder.parse(JSON.parse(holder));
    if (host === hostname() && pid === process.pid) return atWork.has(holder) ? Infinity : 0;
    if (host === hostname() && !processExists(pid)) return 0;
    const heard = (await store.records.get(collections.heartbeats, run, Heartbeat)) ?? 0;
    return Math.max(since, heard) + SILENT_FOR_MS;
  }

  return {
    holder({ run }) {
      const holder = JSON.stringify({
        run,
        host: hostname(),
        pid: process.pid,
        since: performance.timeOrigin + performance.now(),
      });
      atWork.add(holder);
      return holder;
    },
    isAlive: async (holder) => (await aliveUntil(holder)) > Date.now(),
    async waitOut(holder, onWait) {
      const until = await aliveUntil(holder);
      for (let polls = 0; Number.isFinite(until) && until > Date.now(); polls++) {
        if (polls === POLLS_BEFORE_TELLING) onWait(until);
        await sleep(POLL_MS);
        if ((await aliveUntil(holder)) !== until) return;
      }
    },
    async start(attempt) {
      const { holder } = await readRun(store, attempt.run);
      await work(attempt).finally(() => atWork.delete(holder));
    },
  };
}
