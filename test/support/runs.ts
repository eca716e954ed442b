import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readCaseViews } from "../../src/store/case-views.ts";
import { directoryStore } from "../../src/store/directory.ts";
import { readSpec } from "../../src/store/runs.ts";
import { rowCount } from "../../src/suite/snapshot.ts";
import { bakeoff } from "./cli.ts";
import { simulatedSuite } from "./simulated.ts";

/** `simulatedSuite`, with the means to run commands on it and to see what they stored. The first run's id is `r1`. */
export async function bench(options = {}) {
  const set = await simulatedSuite(options);
  const say = (...args) => bakeoff([...args, "--store", set.store], { env: set.env, onInterrupt: options.onInterrupt });
  const command = (...args) => say(...args, "--json");
  return {
    ...set,
    say,
    command,
    run: (id = "r1", ...flags) => command("run", set.file, "--id", id, ...flags),
    rewrite: (changes) => writeFileSync(set.file, JSON.stringify({ ...set.suite, ...changes })),
    read: (key) => readFileSync(join(set.store, key), "utf8"),
    /** Every trial of an entry, with its verdict and its calls. */
    async trials(entry, run = "r1") {
      const store = directoryStore(set.store);
      const plan = await readSpec(store, run);
      const views = await readCaseViews(store, plan, [...Array(rowCount(plan.snapshot)).keys()]);
      return views.flatMap(({ row, trials }) =>
        trials.filter((trial) => trial.entry === entry).map((trial) => ({ id: row.id, ...trial })),
      );
    },
  };
}

export const entryIn = (report, id) => report.entries.find((entry) => entry.id === id);
export const mainVerdict = (report, id = "next") =>
  report.comparisons.find(({ challenger, slice }) => challenger === id && slice === null).verdict;
/** Findings that are more than notes on the protocol. */
export const alarms = (report) => report.findings.filter(({ level }) => level !== "note").map(({ code }) => code);
