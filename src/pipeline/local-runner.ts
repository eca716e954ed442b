import { setMaxListeners } from "node:events";
import { hostname } from "node:os";
import { z } from "zod";
import { collections } from "../store/keys.ts";
import { readRun } from "../store/runs.ts";
import { CANCELLED } from "./control.ts";
import { editLedger, forfeitLeases, haltRun, isOver, readLedger } from "./ledger.ts";
import { drive } from "./local-driver.ts";
import type { Runner, Services } from "./services.ts";
import type { Attempt } from "./state.ts";

const POLL_MS = 500;
/** Process ids are reused, and mean nothing on another host, so a holder must also have been heard from. */
const SILENT_FOR_MS = 60_000;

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
export function localRunner(services: Services, onInterrupt: (listener: () => void) => () => void): Runner {
  const { store } = services;

  async function work(attempt: Attempt): Promise<void> {
    const halted = new AbortController();
    setMaxListeners(0, halted.signal);
    let cancelling: Promise<unknown> | undefined;
    const stopListening = onInterrupt(() => {
      // A second Ctrl-C finds no listener, and ends the process at once.
      stopListening();
      cancelling = haltRun(store, attempt, CANCELLED).finally(() => halted.abort());
    });
    const poll = async (): Promise<void> => {
      if (isOver(await readLedger(store, attempt.run), attempt)) halted.abort();
      await store.records.update(collections.heartbeats, attempt.run, Heartbeat, () => Date.now());
    };
    // A store that fails here fails the workers too, and they report it.
    const timer = setInterval(() => poll().catch(() => {}), POLL_MS);
    try {
      // The earlier holder is gone, so there is no need to wait for its leases to run out.
      await editLedger(store, attempt, (ledger) => forfeitLeases(ledger, Infinity));
      await drive({ ...services, halted: halted.signal }, attempt);
      await cancelling;
    } finally {
      clearInterval(timer);
      stopListening();
    }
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
    async isAlive(holder) {
      const { run, host, pid, since } = Holder.parse(JSON.parse(holder));
      if (host === hostname() && pid === process.pid) return atWork.has(holder);
      const heard = (await store.records.get(collections.heartbeats, run, Heartbeat)) ?? 0;
      return Date.now() - Math.max(since, heard) < SILENT_FOR_MS && (host !== hostname() || processExists(pid));
    },
    async start(attempt) {
      const { holder } = await readRun(store, attempt.run);
      await work(attempt).finally(() => atWork.delete(holder));
    },
  };
}
