import { kindOf } from "../../entries/entry.ts";
import { countOf, tally } from "../../stats/count.ts";
import { rowCount } from "../../suite/snapshot.ts";
import { count, plural } from "../../text/format.ts";
import type { Fault } from "../decision/compare.ts";
import { rowsBetween } from "./case-table.ts";
import type { Results, TrialCause } from "./results.ts";

interface Remedy {
  /** The finding that reports it. */
  code: string;
  /** Follows a number of trials. */
  happened: string;
  fix(run: string, results: Results, entry: number): string;
}

const resume = (run: string): string => `Run \`bakeoff resume ${run}\` to retry them.`;

/** `held` is the highest seed of which the outputs file has a row. */
export const supplyOutputs = (held: number, seeds: number): string =>
  held > 0 && held < seeds
    ? `The outputs file holds ${plural(held, "seed")} of the suite's ${seeds}: set \`seeds: ${held}\` or add the missing rows, and run again.`
    : "Add the missing rows to the outputs file, and run again.";

function seedsHeld(results: Results, entry: number): number {
  const trials = results.trials(entry, rowsBetween(0, rowCount(results.snapshot)));
  return trials.reduce(
    (most, { replied }, at) => (replied ? Math.max(most, (at % results.snapshot.seeds) + 1) : most),
    0,
  );
}

export const REMEDIES: Record<TrialCause, Remedy> = {
  truncated: {
    code: "truncation",
    happened: "hit the token cap",
    fix: (_, results, entry) =>
      `${kindOf(results.entry(entry)).advice.raiseCap}, or register \`truncation: fail\` if the cap is part of the task.`,
  },
  "cut-off": {
    code: "truncation",
    happened: "ended early, as when the context window is full",
    fix: (run) =>
      `Find those cases with \`bakeoff show ${run}\`, shorten them or enlarge the server's context, and run again.`,
  },
  "step-limit": {
    code: "truncation",
    happened: "ran out of tool steps",
    fix: () => "Raise `maxSteps` and run again.",
  },
  "unknown-stop": {
    code: "provider-errors",
    happened: "stopped for an unknown reason",
    fix: (run) => `Run \`bakeoff diagnose ${run}\` to see what the provider sent.`,
  },
  "provider-error": { code: "provider-errors", happened: "met a provider error", fix: resume },
  "rejected-case": {
    code: "provider-errors",
    happened: "met a provider error that belongs to their case",
    fix: (run) =>
      `Change those cases and run again; or mend the server, as by a larger context, and run \`bakeoff resume ${run}\`.`,
  },
  "judge-error": { code: "grader-errors", happened: "got no verdict from the judge", fix: resume },
  "judge-unreadable": {
    code: "grader-errors",
    happened: "got no readable verdict from the judge",
    fix: (run) =>
      `${resume(run)} If it keeps replying so, name another judge and run \`bakeoff regrade ${run} SUITE\`.`,
  },
  "verdict-unrecorded": {
    code: "grader-errors",
    happened: "had no pass or fail in the imported run",
    fix: (run) => `Give those cases a grader of their own, then run \`bakeoff regrade ${run} SUITE\`.`,
  },
  "grader-error": {
    code: "grader-errors",
    happened: "made a grader fail",
    fix: (run) => `Mend the grader, then run \`bakeoff regrade ${run} SUITE\`, which calls no entry again.`,
  },
  missing: {
    code: "missing-outputs",
    happened: "had no recorded output",
    fix: (_, results, entry) => supplyOutputs(seedsHeld(results, entry), results.snapshot.seeds),
  },
  "not-run": {
    code: "incomplete",
    happened: "did not run",
    fix: (run) => `Run \`bakeoff resume ${run}\` to finish them.`,
  },
};

/** The causes of the entry's invalid trials on these rows, commonest first. */
export const causesOf = (results: Results, entry: number, rows: number[]): [TrialCause, number][] =>
  tally(results.trials(entry, rows).map((trial) => trial.cause));

/** With a cause such as "9 trials of mini met a provider error, leaving 1 of 10 graded". */
export function shortfall(run: string, results: Results, entry: number, rows: number[]): Fault & { code: string } {
  const trials = results.trials(entry, rows);
  const graded = countOf(trials, (trial) => trial.status !== "invalid");
  const [commonest, hit] = causesOf(results, entry, rows)[0] ?? ["not-run", 0];
  const { code, happened, fix } = REMEDIES[commonest];
  const why = `${plural(hit, "trial")} of ${results.entry(entry).id} ${happened}`;
  const cause = `${why}, leaving ${count(graded)} of ${count(trials.length)} graded`;
  return { code, cause, fix: fix(run, results, entry) };
}
