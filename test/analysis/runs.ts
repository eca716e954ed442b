import { analyse } from "../../src/analysis/analyse.ts";
import { firstStage, nextStage } from "../../src/analysis/decision/schedule.ts";
import { Results } from "../../src/analysis/results/results.ts";
import { looks } from "../../src/stats/looks.ts";
import { Settings } from "../../src/suite/settings.ts";

/** `repeat([2, "110"], [1, "000"])` is three cases, each with one letter of `ENDINGS` for each seed. */
export const repeat = (...runs) => runs.flatMap(([count, trials]) => Array(count).fill(trials));

/** The same as `cases`, but for the first few. */
export const but = (cases, ...runs) => [...repeat(...runs), ...cases.slice(repeat(...runs).length)];

/** Cases of which `share` fail, spread evenly, so that every look sees about that share. */
export const failing = (cases, share, letters = "000") =>
  Array.from({ length: cases }, (_, at) =>
    Math.floor((at + 1) * share + 1e-9) > Math.floor(at * share + 1e-9) ? letters : "1".repeat(letters.length),
  );

const failed = (errorType, severity, more = {}) => ({
  status: "failed",
  grades: [{ grader: "exact", pass: false, errorType, severity, reason: "", ...more }],
  answer: "no",
});
const invalid = (cause, more = {}) => ({ status: "invalid", invalid: { cause, message: `a ${cause}` }, ...more });

/** `-` is a trial with no verdict. */
const ENDINGS = {
  1: { status: "passed" },
  0: failed("wrong", "major"),
  m: failed("style", "minor"),
  c: failed("harm", "critical"),
  e: failed("format", "major", { missed: true }),
  r: { ...failed("refusal", "major"), stop: "refused", answer: null },
  t: invalid("truncated", { stop: "truncated" }),
  j: invalid("judge-error"),
  g: invalid("grader-error"),
  x: invalid("provider-error", { stop: null, calls: 0, cost: null, usage: null, latencyMs: null, served: [] }),
};

const ROLES = { old: "incumbent", cheap: "cheap", weak: "baseline" };

export function snapshotOf(
  ids,
  cases,
  { seeds = 3, on = {}, decision = {}, settings = {}, tuning = 0, regression = 0, decoy, findsWorse },
) {
  const parsed = Settings.parse({
    name: "suite",
    seeds,
    maxOutputTokens: 100,
    graders: [{ type: "exact" }],
    decision: { statement: "Use the winner.", ...decision },
    entries: ids.map((id) => ({ id, role: ROLES[id], provider: "gateway", model: `model-${id}` })),
    ...settings,
  });
  const capability = cases - tuning - regression;
  const planned = parsed.decision.earlyStop ? looks(capability) : [{ units: capability, share: 1 }];
  return {
    ...parsed,
    version: 1,
    entries: parsed.entries.map((entry) => ({ ...entry, hash: entry.id, ...on[entry.id] })),
    rows: { tuning, regression, capability },
    chunks: [],
    looks: planned.map((look) => ({ ...look, rows: tuning + regression + look.units })),
    hashes: { generation: "g", grading: "r", decision: "d", ...settings.hashes },
    fingerprint: "f",
    gradingVersion: 1,
    decoy,
    findsWorse,
  };
}

/**
 * Runs the schedule on made-up trials, as the pipeline would, and analyses them. `trials` has each entry's cases: `old`
 * is the incumbent, `cheap` is cheap and `weak` a baseline. `row(index)` adds to each case, `verdict(id, row, seed)` to
 * each verdict, and `cost` and `latency` are by id.
 */
export function run(trials, options = {}) {
  const { row, verdict, cost = {}, latency = {}, halt = null, origin = { kind: "manual" }, earlier } = options;
  const ids = Object.keys(trials);
  const cases = trials[ids[0]].length;
  const snapshot = snapshotOf(ids, cases, { seeds: trials[ids[0]][0].length, ...options });
  const results = new Results(snapshot);
  const rows = Array.from({ length: cases }, (_, at) => ({
    id: `c${at}`,
    input: `What is ${at}?`,
    expected: "yes",
    kind: "capability",
    ...row?.(at),
  }));
  for (const [at, each] of rows.entries()) results.addRow(at, each);

  const added = [];
  const stages = [];
  for (let stage = firstStage(snapshot); stage && stage !== stages.at(-1); stage = nextStage(results, stage)) {
    stages.push(stage);
    for (const { entry, variant } of stage.entries) {
      const id = ids[entry];
      const micros = id in cost ? cost[id] : 100;
      const base = {
        version: 1,
        row: 0,
        variant,
        grades: [],
        answer: "yes",
        stop: "finished",
        served: [snapshot.entries[entry].model],
        usage: { input: 50, output: 10 },
        cost: micros === null ? null : { billed: micros, uncached: micros },
        latencyMs: id in latency ? latency[id] : 500,
        calls: 1,
        retries: 0,
        toolCalls: 0,
      };
      const endings = new Map(Object.entries(ENDINGS).map(([letter, ending]) => [letter, { ...base, ...ending }]));
      for (let at = stage.from; at < stage.to; at++) {
        for (let seed = 1; seed <= snapshot.seeds; seed++) {
          const ending = endings.get(trials[id][at][seed - 1]);
          if (!ending) continue;
          added.push([entry, seed, Object.assign({ ...ending }, { row: at }, verdict?.(id, at, seed))]);
          results.addVerdict(...added.at(-1));
        }
      }
    }
  }
  const spec = { version: 1, id: "r1", snapshot, origin, batch: false, against: options.against };
  const reanalyse = (other) =>
    analyse({
      spec,
      createdAt: "2027-01-01T00:00:00Z",
      halt,
      results: other,
      earlier,
      calibration: options.calibration,
    });
  const report = reanalyse(results);
  return {
    ...report,
    report,
    results,
    rows,
    added,
    stages,
    reanalyse,
    outcome: report.decision.outcome,
    summary: report.decision.summary,
    entry: (id) => report.entries.find((entry) => entry.id === id),
    comparison: (id, kind = "main") => report.comparisons.find((each) => each.challenger === id && each.kind === kind),
    alerts: report.findings
      .filter(({ level }) => level !== "note")
      .map(({ code, entry, level }) => [code, entry, level]),
  };
}
