import type { Observer } from "../app/launch.ts";
import { count, usd } from "../text/format.ts";
import type { Session } from "./command.ts";

const BAR_WIDTH = 24;
const MOST_DAMAGE_SHOWN = 20;
const CLEAR_LINE = "\r\x1b[K";
/** In a log, a line for each tenth of the run, and one now and then to show that it lives. */
const QUIET_FOR_MS = 60_000;

export function progressDisplay({ terminal: { stderr }, note }: Session): Observer {
  let logged = { tenth: -1, at: 0 };
  return {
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
    progress({ done, planned, spentUsd }) {
      const share = Math.min(1, done / planned);
      const filled = Math.round(share * BAR_WIDTH);
      const bar = "█".repeat(filled) + "░".repeat(BAR_WIDTH - filled);
      const line = `${bar} ${count(done)} of ${count(planned)} trials${spentUsd > 0 ? `, ${usd(spentUsd)}` : ""}`;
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
