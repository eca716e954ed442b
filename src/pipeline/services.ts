import type { Model } from "../core/model.ts";
import type { Client } from "../providers/client.ts";
import type { Pacer } from "../providers/pacing/pacer.ts";
import type { Mail } from "../report/mail.ts";
import type { Store } from "../store/store.ts";
import type { Attempt } from "./state.ts";

/** `copy` is the key under which a local run keeps the mail that it would have sent. */
export type Mailer = (mail: Mail, envelope: { to: string[]; copy: string }) => Promise<void>;

export interface Providers {
  /** Throws an `InputError` that names the missing variable. */
  client(provider: string): Promise<Client>;
  pacer(model: Model): Pacer;
}

/** All that a step may touch. */
export interface Services {
  store: Store;
  providers: Providers;
  mail: Mailer;
  /** Facts carry ids and counts only: never case text, output or a key. */
  log(event: string, facts: Record<string, string | number | boolean | null>): void;
  /** When this invocation is killed, in epoch milliseconds. Infinity on a laptop. */
  deadline: number;
  /** The most lanes that work at once. Infinity on a laptop. */
  maxLanes: number;
  /** On a laptop: no further call may start. Elsewhere workers learn this from the ledger, a moment later. */
  halted?: AbortSignal;
}

/** Calls `listener` when the user asks to stop, or the terminal has hung up, until the returned function is called. */
export type OnInterrupt = (listener: (hungUp?: boolean) => void) => () => void;

/** What works runs: Step Functions, or this process. */
export interface Runner {
  /** A name for whatever will work this attempt, which `isAlive` can look up. */
  holder(attempt: Attempt): string;
  isAlive(holder: string): Promise<boolean>;
  /** Where a holder may be dead and yet count as alive, waits until it is heard from, or counts so no longer. */
  waitOut?(holder: string, onWait: (until: number) => void): Promise<void>;
  /** On AWS this returns once the execution has started; on a laptop, once the run has ended. */
  start(attempt: Attempt): Promise<void>;
}
