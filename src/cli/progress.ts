import type { Observer } from "../app/launch.ts";
import type { Progress } from "../app/runs.ts";
import { count, moneyUsed, plural } from "../text/format.ts";
import type { Session } from "./command.ts";

const BAR_WIDTH = 24;
const MOST_DAMAGE_SHOWN = 20;
const CLEAR_LINE = "\r\x1b[K";
/** In a log, a line for each tenth of the run, and one now and then to show that it lives. */
const QUIET_FOR_MS = 60_000;

const WAITS_FOR: Record<Progress["waits"][number]["cause"], string> = {
  "rate-limit": "its provider's rate limit",
  server: "its provider, which is failing",
  batch: "a batch at its provider",
  budget: "batches that hold the rest of the budget",
  lease: "the lease of an earlier worker",
};

const clockTime = (time: string | number): string => `${new Date(time).toISOString().slice(11, 19)} UTC`;

function waitLine({ entry, cause, until, askedSeconds }: Progress["waits"][number]): string {
  const asked = askedSeconds ? ` The provider asked for ${plural(Math.ceil(askedSeconds / 60), "minute")}.` : "";
  return `${entry === null ? "The judge" : `Entry ${entry}`} waits for ${WAITS_FOR[cause]}, and tries again at ${clockTime(until)}.${asked}`;
}

export function progressDisplay({ terminal: { stderr }, note }: Session): Observer {
  let logged = { tenth: -1, at: 0 };
  /** When each wait was last told, so that one that is renewed every few seconds does not fill the screen. */
  const told = new Map<string, { at: number; until: string }>();
  const tell = (line: string): void => {
    if (stderr.isTTY) stderr.write(CLEAR_LINE);
    note(line);
  };
  return {
    awaitsHolder: (until) =>
      tell(`The run's last process is silent. Waiting until ${clockTime(until)}, when its lease runs out.`),
    begins: ({ id, snapshot }, resumed) =>
      note(resumed ? `Resuming ${id}.` : `Run ${id}, fingerprint ${snapshot.fingerprint.slice(0, 12)}.`),
    mends(damage) {
      for (const fault of damage.slice(0, MOST_DAMAGE_SHOWN)) note(fault);
      if (damage.length > MOST_DAMAGE_SHOWN) note(`… and ${count(damage.length - MOST_DAMAGE_SHOWN)} more.`);
      note(
        "Trials that lost their verdict are graded again. A call is repeated only if its reply had not yet counted.",
      );
    },
    handedOver: () => note("It runs on AWS, and goes on if you leave with Ctrl-C."),
    progress(progress) {
      const { done, planned, waits } = progress;
      for (const wait of waits) {
        const key = JSON.stringify([wait.entry, wait.cause]);
        const last = told.get(key);
        if (last && (last.until === wait.until || Date.now() - last.at < QUIET_FOR_MS)) continue;
        told.set(key, { at: Date.now(), until: wait.until });
        tell(waitLine(wait));
      }
      const share = Math.min(1, done / planned);
      const filled = Math.round(share * BAR_WIDTH);
      const bar = "█".repeat(filled) + "░".repeat(BAR_WIDTH - filled);
      const line = `${bar} ${count(done)} of ${count(planned)} trials${progress.spentUsd > 0 ? `, ${moneyUsed(progress)}` : ""}`;
      const tenth = Math.floor(share * 10);
      if (stderr.isTTY) stderr.write(`${CLEAR_LINE}${line.slice(0, (stderr.columns || 80) - 1)}`);
      else if (tenth > logged.tenth || Date.now() - logged.at > QUIET_FOR_MS) {
        stderr.write(`${line}\n`);
        logged = { tenth, at: Date.now() };
      }
    },
    ended: () => void (stderr.isTTY && stderr.write(CLEAR_LINE)),
  };
}
