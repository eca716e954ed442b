import type { Finding } from "../../core/report.ts";
import type { Halt } from "../../core/run.ts";
import type { Spending } from "../../core/spending.ts";
import { kindOf } from "../../entries/entry.ts";
import { servedAsAsked } from "../../providers/model-ids.ts";
import { rowCount } from "../../suite/snapshot.ts";
import { count, list, moneyUsed, percent, plural, sentence, usd } from "../../text/format.ts";
import { capabilityRows, type RunView, servedJudges, servedModels } from "../decision/run-view.ts";
import { plannedTrials, rowsReached } from "../decision/schedule.ts";
import { budgetToFinish } from "../forecast/next-steps.ts";
import { rowsBetween } from "../results/case-table.ts";
import { shortfall } from "../results/invalid-trials.ts";
import type { TrialCause } from "../results/results.ts";
import { overInvalidLimit, rate } from "../results/scores.ts";
import type { Voiding } from "./finding.ts";
import { warning } from "./finding.ts";
import { type Billed, lostInput } from "./input-lost.ts";
import { ownAnswers } from "./own-answers.ts";
import { sameModelFault } from "./same-model.ts";
import { substitution } from "./substitution.ts";

const NEXT_TO_NONE = 0.02;
/** Fewer cases than this may all be hard ones. */
const FEWEST_TELLING_CASES = 5;

const RETRIED: TrialCause[] = ["provider-error", "rejected-case", "judge-error", "judge-unreadable"];

const HALTS: Record<Halt["reason"], string> = {
  budget: "reached its budget",
  "out-of-money": "stopped when a provider's account ran out of credit",
  cancelled: "was cancelled",
  "set-up": "stopped on a fault in its set-up",
  judge: "stopped when its judge gave no verdict on the first five cases",
  "no-progress": "stopped making progress",
  failed: "failed",
};

/** Why the attempt ended early, and how to go on. */
function stoppage(
  { id, results }: RunView,
  halt: Halt | null,
  at: string,
  spending?: Spending,
): Omit<Voiding, "entry"> {
  const cause = `the run ${halt ? HALTS[halt.reason] : "is unfinished"}${at}`;
  if (halt?.reason === "budget") {
    const budget = budgetToFinish(results, spending);
    const cap = budget === undefined ? "with a higher cap" : "to finish, going by what the finished trials cost";
    const fix = `Run \`bakeoff resume ${id} --budget ${budget ?? "USD"}\` ${cap}; nothing is paid for twice.`;
    const used = spending?.presumedUsd ? ` and ${moneyUsed(spending)}` : "";
    const writeOff = spending?.doubtfulUsd
      ? `\`bakeoff resume ${id}\` writes off the ${usd(spending.doubtfulUsd)} that was presumed while a provider gave no reply, and goes on. `
      : "";
    return { code: "budget-exhausted", cause: cause + used, fix: writeOff + fix };
  }
  const resume = `\`bakeoff resume ${id}\` goes on from there, and pays for nothing twice.`;
  const fix = halt && halt.reason !== "cancelled" ? `${halt.message.replace(/[^.!?]$/, "$&.")} ${resume}` : resume;
  return { code: "incomplete", cause, fix };
}

function incomplete(view: RunView, halt: Halt | null, spending?: Spending): Voiding[] {
  const { results, schedule } = view;
  if (schedule.complete) return [];
  const done = `${count(results.verdictCount)} of ${plural(plannedTrials(results.snapshot), "trial")} done`;
  return [{ ...stoppage(view, halt, `, with ${done}`, spending), entry: null }];
}

/** Every trial has a verdict, but money ran out while the invalid ones were being tried again. */
function retriesStopped(view: RunView, halt: Halt | null, spending?: Spending): Finding[] {
  if (!view.schedule.complete || (halt?.reason !== "budget" && halt?.reason !== "out-of-money")) return [];
  const { results } = view;
  const rows = rowsBetween(0, rowCount(results.snapshot));
  const awaitsRetry = (entry: number): boolean =>
    results.trials(entry, rows).some(({ cause }) => cause !== undefined && RETRIED.includes(cause));
  if (!results.entries().some(awaitsRetry)) return [];
  const { cause, fix } = stoppage(view, halt, ", with trials still to retry", spending);
  return [warning("retries-stopped", null, `${sentence(cause)} ${fix}`)];
}

/** Entries that a finished run never asked for a capability case. */
function leftOut({ id, results, schedule }: RunView): Voiding[] {
  if (!schedule.complete) return [];
  const { rows, looks } = results.snapshot;
  const tuningRows = rowsBetween(0, rows.tuning);
  return results.entries().flatMap((entry): Voiding[] => {
    const { id: name, replay } = results.entry(entry);
    if (rowsReached(schedule, entry) > rows.tuning) return [];
    if (replay && replay.rows < (looks[0]?.rows ?? 0)) {
      const cause = `the run ${replay.run} holds too few replies of ${name}`;
      return [{ code: "missing-outputs", entry, cause, fix: `Run \`bakeoff resume ${replay.run}\` first.` }];
    }
    const tuning = schedule.tunings[entry];
    if (!tuning || tuning.chosen !== undefined) return [];
    const fault = shortfall(id, results, entry, tuningRows);
    return [{ ...fault, entry, cause: `no prompt could be chosen for ${name}: in tuning, ${fault.cause}` }];
  });
}

function modelChanged(view: RunView, entry: number): Voiding[] {
  const asked = view.results.entry(entry);
  const served = servedModels(view, entry);
  const [only] = served[0] ?? [];
  const base = { code: "model-changed", entry };
  if (!kindOf(asked).direct || only === undefined) return [];
  if (served.length > 1) {
    const models = list(served.slice(0, 4).map(([model, trials]) => `${model} in ${plural(trials, "trial")}`));
    const cause = `the model behind ${asked.id} changed during the run (${models})`;
    return [{ ...base, cause, fix: "Name a pinned version and run again." }];
  }
  const fault = substitution(asked, only);
  return fault ? [{ ...base, ...fault }] : [];
}

function sameModel(view: RunView): Voiding[] {
  const { results } = view;
  const answering = results.entries((entry) => kindOf(entry).direct);
  const fault = sameModelFault(
    answering.map((entry) => ({ entry: results.entry(entry), served: servedModels(view, entry)[0]?.[0] })),
  );
  return fault ? [{ ...fault, code: "same-model", entry: null }] : [];
}

/** `inherited` are the judges of the run that a late entrant joined. */
function judgeChanged(view: RunView, inherited: string[]): Voiding[] {
  const { judge } = view.results.snapshot;
  const served = [...new Set([...inherited, ...servedJudges(view)])];
  const [only] = served;
  if (!judge || only === undefined || (served.length === 1 && servedAsAsked(judge, only))) return [];
  const cause =
    served.length > 1
      ? `the judge changed during the run (${list(served.slice(0, 4))})`
      : `the judge that answered was ${only}, not ${judge.model}`;
  const fix = `Name a pinned judge, then run \`bakeoff regrade ${view.id} SUITE\`, which calls no entry again.`;
  return [{ code: "judge-changed", entry: null, cause, fix }];
}

/** Models that all fail nearly everything are far rarer than a grader that cannot be passed. */
function nothingPasses(view: RunView): Voiding[] {
  const { id, results, schedule } = view;
  const rowsOf = (entry: number): number[] => capabilityRows(view, entry);
  const graded = results
    .entries()
    .filter(
      (entry) => rowsOf(entry).length >= FEWEST_TELLING_CASES && !overInvalidLimit(results, entry, rowsOf(entry)),
    );
  const best = Math.max(...results.entries().map((entry) => rate(results, entry, rowsOf(entry)).estimate ?? 0));
  if (!schedule.complete || graded.length < 2 || best > NEXT_TO_NONE) return [];
  const passed = best === 0 ? "a single trial" : `more than ${percent(best)} of its trials`;
  const cause = `no entry passed ${passed}, which points at the grader or its extractor and says nothing of the models`;
  const fix = `Read some failures with \`bakeoff show ${id}\`, mend the grader, its \`extract\` or the expected answers, then run \`bakeoff regrade ${id} SUITE\`.`;
  return [{ code: "nothing-passes", entry: null, cause, fix }];
}

function billedRequests({ results, schedule }: RunView, entry: number): Billed[] {
  const sizes = results.promptSizes.of(
    results.entry(entry),
    schedule.tunings[entry]?.chosen,
    rowsReached(schedule, entry),
  );
  return sizes.flatMap((size) => {
    // A server that does not count tokens reports none, or zero.
    const counts = results.figures("promptTokens", entry, [size.row]).filter((tokens) => tokens > 0);
    return counts.length > 0 ? { ...size, tokens: Math.min(...counts) } : [];
  });
}

function inputLost(view: RunView): { voidings: Voiding[]; doubts: Finding[] } {
  const { results } = view;
  // A harness rewrites its input by design.
  const direct = results.entries((entry) => !entry.harness && kindOf(entry).direct);
  const all = new Map(direct.map((entry) => [entry, billedRequests(view, entry)]));
  const voidings = [...all].flatMap(([entry, requests]) => {
    const rivals = [...all.values()].filter((other) => other !== requests);
    const fault = lostInput(results.entry(entry).id, requests, rivals);
    return fault ? { ...fault, code: "input-lost", entry } : [];
  });
  // Where no entry's count ever moves, the counts may not be real, and so prove nothing.
  const moves = (requests: Billed[]): boolean => requests.some(({ tokens }) => tokens !== requests[0]?.tokens);
  const oneLength = (requests: Billed[]): boolean => requests.every(({ rest }) => rest === requests[0]?.rest);
  if ([...all.values()].some(moves) || [...all.values()].every(oneLength)) return { voidings, doubts: [] };
  const doubts = voidings.map(({ entry }) => {
    const { id } = results.entry(entry);
    const message = `Every request to ${id} was billed the same input tokens, whatever its length. Either the input was cut, or the server does not count tokens and the costs are wrong. Check the server.`;
    return warning("input-lost", id, message);
  });
  return { voidings: [], doubts };
}

/** The faults that void comparisons, the most basic first, and the findings that report them. */
export function faultsOf(
  view: RunView,
  halt: Halt | null,
  inheritedJudges: string[],
  spending?: Spending,
): { voidings: Voiding[]; findings: Finding[] } {
  const { results } = view;
  const lost = inputLost(view);
  const voidings = [
    ...incomplete(view, halt, spending),
    ...judgeChanged(view, inheritedJudges),
    ...results.entries().flatMap((entry) => modelChanged(view, entry)),
    ...sameModel(view),
    ...lost.voidings,
    ...leftOut(view),
    ...ownAnswers(view),
    ...nothingPasses(view),
  ];
  const findings = voidings.map(
    ({ code, entry, cause, fix }): Finding => ({
      code,
      entry: entry === null ? null : results.entry(entry).id,
      level: "invalid",
      message: `${sentence(cause)} ${fix}`,
    }),
  );
  return { voidings, findings: [...findings, ...retriesStopped(view, halt, spending), ...lost.doubts] };
}
