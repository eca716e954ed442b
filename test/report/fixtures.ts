import { Report } from "../../src/core/report.ts";

export const rate = (estimate, reach = 0.04) => ({
  estimate,
  lower: Math.max(0, estimate - reach),
  upper: Math.min(1, estimate + reach),
});

export const difference = (estimate) => ({ estimate, lower: estimate - 0.04, upper: estimate + 0.04 });

export const entry = (id, changes = {}) => ({
  id,
  role: "challenger",
  provider: "openai",
  model: `model-of-${id}`,
  api: "responses",
  hash: "e".repeat(64),
  system: false,
  simulated: false,
  late: false,
  pin: "pinned",
  served: [{ model: `model-of-${id}`, trials: 1200 }],
  params: { sent: { temperature: 0 }, leftToVendor: ["top_p"] },
  price: { input: 2.5, output: 10 },
  cases: 400,
  passRate: rate(0.87),
  severityScore: null,
  trials: { passed: 1044, failed: 156, invalid: 0 },
  costUsd: 3.12,
  uncachedCostUsd: 3.9,
  costPerCaseUsd: 0.0026,
  costPerPassUsd: 0.003,
  costRatio: 1.3,
  tokens: { input: 640, output: 95, reasoning: null },
  toolCallsPerTrial: 0.4,
  retries: 7,
  latencyMs: { p50: 840, p95: 2400 },
  escalationRate: 0.061,
  truncationRate: 0,
  refusalRate: 0.002,
  seedAgreement: 0.93,
  errors: [{ type: "wrong-route", severity: "major", trials: 156 }],
  confusions: [{ expected: "fraud", given: "standard", trials: 40 }],
  slices: [{ slice: "exception", cases: 80, passRate: rate(0.7, 0.1) }],
  fixes: { count: 50, ids: ["c1"] },
  breaks: { count: 6, ids: ["c2"] },
  byGrading: null,
  regression: null,
  tuning: null,
  standing: { status: "qualifies", reason: "better by 11 points" },
  stoppedEarly: null,
  ...changes,
});

export const incumbent = (id, changes = {}) =>
  entry(id, {
    role: "incumbent",
    passRate: rate(0.76),
    costPerCaseUsd: 0.002,
    costRatio: 1,
    fixes: null,
    breaks: null,
    standing: null,
    ...changes,
  });

export const comparison = (challenger, against, changes = {}) => ({
  challenger,
  against,
  slice: null,
  kind: "main",
  cases: 400,
  difference: difference(0.11),
  confidence: 0.95,
  verdict: "better",
  pValue: 0.001,
  heldBack: null,
  ...changes,
});

export const report = ({ decision = {}, method = {}, plan = {}, ...changes } = {}) =>
  Report.parse({
    version: 1,
    run: "run-1",
    suite: "claims",
    createdAt: "2027-01-02T15:04:05.000Z",
    fingerprint: "f".repeat(64),
    hashes: { generation: "a".repeat(64), grading: "b".repeat(64), decision: "c".repeat(64) },
    origin: { kind: "manual" },
    simulated: false,
    complete: true,
    halt: null,
    plan: { statement: "Deploy the winner.", margin: 0.02, ...plan },
    decision: {
      outcome: "switch",
      entry: "next",
      headline: "Switch to next",
      summary: "It passes more cases. Check with `bakeoff diagnose run-1`.",
      casesToSettle: null,
      experiment: null,
      ...decision,
    },
    entries: [incumbent("current"), entry("next")],
    comparisons: [comparison("next", "current")],
    findings: [],
    suiteBias: [],
    promptEffect: [],
    changes: null,
    earlyStop: null,
    method: {
      seeds: 3,
      maxOutputTokens: 1024,
      batch: false,
      cases: { capability: 400, regression: 0, tuning: 0, untagged: 0, modelLabelled: 0 },
      clusters: null,
      tools: [],
      judge: null,
      budgetUsd: 25,
      costUsd: 6.24,
      ...method,
    },
    ...changes,
  });

/** A report with every optional part. Each text that a user or a model wrote passes through `text`. */
export function fullReport(text = (plain) => plain, { entries = 2, listed = 1 } = {}) {
  const ids = Array.from({ length: entries }, (_, at) => `${at}${text("entry")}`.slice(0, 80));
  const many = (make) => Array.from({ length: listed }, (_, at) => make(`${at}`));
  const cases = { count: listed, ids: many((at) => at + text("case")) };
  const part = { cases: 100, passRate: rate(0.55) };
  const shared = {
    model: text("model").slice(0, 200),
    served: many((at) => ({ model: at + text("served"), trials: 5 })),
    params: { sent: { [text("name")]: text("value") }, leftToVendor: ["top_p"] },
    errors: many((at) => ({ type: at + text("error"), severity: "critical", trials: 9 })),
    confusions: many(() => ({ expected: text("wanted"), given: text("given"), trials: 4 })),
    slices: many((at) => ({ slice: at + text("slice"), ...part })),
    byGrading: { programmatic: part, judged: { cases: 300, passRate: rate(0.91) } },
    regression: { ...part, pooledPassRate: rate(0.66), failing: cases, gate: null },
    tuning: { chosen: "neutral", rates: ["production", "neutral"].map((variant) => ({ variant, score: 0.8 })) },
  };
  const [first, ...others] = ids;
  const gate = { cases: 100, passed: false, failing: cases };
  return report({
    suite: text("suite").slice(0, 80),
    simulated: true,
    origin: { kind: "watch", earlier: "run-0", trigger: text("An alias moved.") },
    plan: { statement: text("statement"), minPassRate: 0.8, guardSlices: many((at) => at + text("slice")) },
    decision: {
      entry: others[0],
      headline: `Switch to ${others[0]}`,
      summary: text("summary"),
      experiment: { units: 5200, share: 0.1, effect: 0.05, baseRate: 0.76 },
    },
    entries: [
      incumbent(first, { ...shared, regression: { ...shared.regression, gate } }),
      ...others.map((id, at) =>
        entry(id, {
          ...shared,
          system: true,
          simulated: true,
          late: true,
          passRate: rate(0.87 - at / 100),
          costPerCaseUsd: 0.0026 + ((at * 7) % 11) / 1000,
          fixes: cases,
          breaks: cases,
          standing: { status: "qualifies", reason: text("reason") },
        }),
      ),
    ],
    comparisons: others.flatMap((id) => [
      comparison(id, first),
      ...many((at) => comparison(id, first, { kind: "guard", slice: at + text("slice"), verdict: "inconclusive" })),
      ...many((at) => comparison(id, first, { kind: "exploratory", slice: at + text("other"), verdict: null })),
    ]),
    findings: ["invalid", "warning", "note"].flatMap((level) =>
      many(() => ({ code: "refusals", entry: first, level, message: text(`${level} message`) })),
    ),
    suiteBias: [{ challenger: others[0], capabilityGap: 0.11, pooledGap: -0.03, bias: 0.14 }],
    promptEffect: [{ challenger: others[0], sharedPromptGap: -0.02, bestPromptGap: 0.07 }],
    changes: {
      earlier: "run-0",
      differingHashes: ["grading"],
      entries: ids.map((id) => ({
        id,
        servedBefore: [text("older")],
        servedNow: [text("newer")],
        cases: 400,
        difference: difference(-0.06),
        fixed: cases,
        broken: cases,
      })),
    },
    earlyStop: { look: 2, looks: 5, callsSaved: 1800, usdSaved: 4.5 },
    method: {
      cases: { capability: 400, regression: 100, tuning: 50, untagged: 0, modelLabelled: 12 },
      tools: ["look_up"],
      judge: {
        provider: "together",
        model: text("judge").slice(0, 200),
        simulated: true,
        served: [text("judge")],
        costUsd: 0.4,
        calibration: {
          run: "run-0",
          labels: 100,
          kappa: rate(0.72),
          falsePassRate: rate(0.2),
          falseFailRate: rate(0.06),
        },
      },
    },
  });
}

/** `error` makes it a failure of that type. */
export function trial(entry, seed, output, { error, reason = "as expected", toolCalls = [] } = {}) {
  const reply = { text: output, toolCalls, stop: "finished", vendorStop: "stop", servedModel: null, usage: null };
  const grade = { grader: "judge", pass: !error, errorType: error ?? "wrong", severity: "major", reason };
  return {
    entry,
    seed,
    verdict: { status: error ? "failed" : "passed", grades: [grade] },
    calls: [{ request: null, response: null, reply, cost: null, latencyMs: null, retries: 0 }],
    judgeCalls: [],
  };
}

export const view = (id, trials, row = {}) => ({ row: { id, ...row }, question: `Question of ${id}`, trials });

export const pastRun = (id, createdAt, changes = {}) => ({
  id,
  suite: "claims",
  fingerprint: "f".repeat(64),
  createdAt,
  origin: { kind: "manual" },
  status: "finished",
  result: {
    outcome: "switch",
    entry: "next",
    simulated: false,
    entries: [
      { id: "current", model: "gpt", system: false, passRate: rate(0.76) },
      { id: "next", model: "sim-next", system: true, passRate: rate(0.87) },
    ],
  },
  ...changes,
});
