import { z } from "zod";
import { DecisionPlan } from "./decision-plan.ts";
import { Role } from "./entry.ts";
import { Severity } from "./grade.ts";
import { Interval } from "./interval.ts";
import { Price } from "./model.ts";
import { Halt, Hashes, Origin, Outcome } from "./run.ts";

/** A figure that is null where it is unknown. */
const known = z.number().nullable();
const Trials = z.object({ passed: z.int(), failed: z.int(), invalid: z.int() });

/** A count of cases and the first few ids. */
export const CaseList = z.object({ count: z.int(), ids: z.array(z.string()) });
export type CaseList = z.infer<typeof CaseList>;

/** A pass rate on part of the suite. */
const PartRate = z.object({ cases: z.int(), passRate: Interval });

export const EntryReport = z.object({
  id: z.string(),
  role: Role,
  provider: z.string(),
  model: z.string(),
  /** Such as `chat`. Null for an entry that bakeoff does not send to a provider. */
  api: z.string().nullable(),
  hash: z.string(),
  /** It brings its own prompt, tools or harness. */
  system: z.boolean(),
  simulated: z.boolean(),
  late: z.boolean(),
  pin: z.enum(["pinned", "alias", "unknown"]),
  served: z.array(z.object({ model: z.string(), trials: z.int() })),
  params: z.object({ sent: z.record(z.string(), z.unknown()), leftToVendor: z.array(z.string()) }),
  price: Price.nullable(),
  /** From here on, figures are of the capability cases that this entry ran, unless they say otherwise. */
  cases: z.int(),
  passRate: Interval,
  /** Null unless the metric is `severity`. */
  severityScore: Interval.nullable(),
  trials: Trials,
  /** All that this entry's calls were billed, on every kind of case. */
  costUsd: known,
  uncachedCostUsd: known,
  /** Of one trial, as billed. */
  costPerCaseUsd: known,
  /** What was billed for each trial that passed. Null if none did, or a cost is unknown. */
  costPerPassUsd: known,
  /** The figure that the decision uses: uncached cost per case against the incumbent's. */
  costRatio: known,
  /** Means per trial. */
  tokens: z.object({ input: known, output: known, reasoning: known }),
  toolCallsPerTrial: known,
  retries: z.int(),
  latencyMs: z.object({ p50: known, p95: known }),
  escalationRate: known,
  truncationRate: known,
  refusalRate: known,
  /** The share of cases on which all seeds agree. Null with one seed. */
  seedAgreement: known,
  /** The failed trials that have each error, commonest first. A trial can have several. */
  errors: z.array(z.object({ type: z.string(), severity: Severity, trials: z.int() })),
  confusions: z.array(z.object({ expected: z.string(), given: z.string(), trials: z.int() })),
  slices: z.array(PartRate.extend({ slice: z.string() })),
  /** Against the incumbent, by the majority of seeds. Null for the incumbent. */
  fixes: CaseList.nullable(),
  breaks: CaseList.nullable(),
  /** Null unless some cases are judged. The programmatic part is the anchor for judge drift. */
  byGrading: z.object({ programmatic: PartRate.nullable(), judged: PartRate }).nullable(),
  /** Null with no regression cases. `gate` is of those bound to this entry's model, and null if there are none. */
  regression: PartRate.extend({
    pooledPassRate: Interval,
    failing: CaseList,
    gate: z
      .object({
        cases: z.int(),
        /** No case fails, and none is ungraded. */
        passed: z.boolean(),
        failing: CaseList,
        /** Cases with no valid trial, and what mends that. Null if there are none. */
        ungraded: CaseList.extend({ fix: z.string() }).nullable().default(null),
      })
      .nullable(),
  }).nullable(),
  /** Null with no prompt variants. `rates` are on the tuning cases. */
  tuning: z
    .object({ chosen: z.string().nullable(), rates: z.array(z.object({ variant: z.string(), score: known })) })
    .nullable(),
  /** Where the decision rule left a challenger, and why in a clause. Null for other roles. */
  standing: z.object({ status: z.enum(["qualifies", "ruled-out", "open", "invalid"]), reason: z.string() }).nullable(),
  stoppedEarly: z.enum(["success", "ruled-out", "futility"]).nullable(),
});
export type EntryReport = z.infer<typeof EntryReport>;

export const Comparison = z.object({
  challenger: z.string(),
  against: z.string(),
  /** Null: all capability cases. */
  slice: z.string().nullable(),
  /**
   * A pair's `main`, `registered` or `baseline` comparison comes first. A `tie-break` is of two that qualify,
   * and a `slice` is one that is no guard but holds a switch back.
   */
  kind: z.enum(["main", "registered", "baseline", "guard", "critical", "slice", "tie-break", "exploratory"]),
  cases: z.int(),
  /** Of the plan's metric; for `critical`, of the share of trials free of critical errors. */
  difference: Interval,
  /** Such as 0.975: the interval's two-sided level, after the correction for the number of comparisons and looks. */
  confidence: z.number(),
  /** Null if exploratory. */
  verdict: z.enum(["better", "non-inferior", "inconclusive", "worse", "invalid"]).nullable(),
  /** Why the verdict is weaker than the interval alone would make it. */
  heldBack: z.enum(["overlap", "extractor-misses"]).nullable(),
  /** For "the difference is above −margin". */
  pValue: known,
});
export type Comparison = z.infer<typeof Comparison>;

export const Finding = z.object({
  code: z.string(),
  entry: z.string().nullable(),
  /** `invalid` voids a comparison; a `warning` shows beside the decision; a `note` is about the protocol. */
  level: z.enum(["invalid", "warning", "note"]),
  /** What was seen, and what mends it. */
  message: z.string(),
});
export type Finding = z.infer<typeof Finding>;

export const Calibration = z.object({
  run: z.string(),
  labels: z.int(),
  kappa: Interval.nullable(),
  falsePassRate: Interval.nullable(),
  falseFailRate: Interval.nullable(),
});
export type Calibration = z.infer<typeof Calibration>;

/** What differs from an earlier run, on the entries and cases that the two share. */
export const Changes = z.object({
  earlier: z.string(),
  /** The run was named with `--against`. */
  named: z.boolean().optional(),
  differingHashes: z.array(Hashes.keyof()),
  /** Why the two incumbents cannot be held against each other, if they cannot. */
  incomparable: z.string().optional(),
  entries: z.array(
    z.object({
      id: z.string(),
      servedBefore: z.array(z.string()),
      servedNow: z.array(z.string()),
      cases: z.int(),
      difference: Interval,
      fixed: CaseList,
      broken: CaseList,
    }),
  ),
});
export type Changes = z.infer<typeof Changes>;

/** Something that the run shows to be worse. `--require no-worse` reads these. */
export const Setback = z.object({
  entry: z.string(),
  /** The earlier run that the incumbent is worse than. Null for what this run shows alone. */
  since: z.string().nullable(),
  message: z.string(),
  /** The cases that pass there, or for the incumbent, and fail here. */
  newlyFailing: CaseList,
});
export type Setback = z.infer<typeof Setback>;

/** `report.json`. Rates are fractions, and unknown is null. */
export const Report = z.object({
  version: z.literal(1),
  run: z.string(),
  suite: z.string(),
  createdAt: z.string(),
  fingerprint: z.string(),
  hashes: Hashes,
  origin: Origin,
  simulated: z.boolean(),
  /** False if the run stopped short. The outcome is then `invalid`: there is no decision. */
  complete: z.boolean(),
  halt: Halt.nullable(),
  plan: DecisionPlan,
  decision: z.object({
    outcome: Outcome,
    entry: z.string().nullable(),
    /** The entry that an `undecided` run favours. Null if it favours none, and for any other outcome. */
    leaning: z.string().nullable().default(null),
    /** A few words, such as "Switch to sonnet". */
    headline: z.string(),
    /** The recommendation with its reasoning, as one short paragraph. */
    summary: z.string(),
    /** For `undecided`: the fresh cases that would settle it. */
    casesToSettle: z.int().nullable(),
    /** For `switch`: the production experiment to run next. */
    experiment: z.object({ units: z.int(), share: z.number(), effect: z.number(), baseRate: z.number() }).nullable(),
  }),
  entries: z.array(EntryReport),
  comparisons: z.array(Comparison),
  findings: z.array(Finding),
  /** Absent from a report that was stored before these were looked for. */
  setbacks: z.array(Setback).optional(),
  /** For each challenger, in fractions of the pass rate. `bias` is the capability gap less the pooled gap. */
  suiteBias: z.array(z.object({ challenger: z.string(), capabilityGap: known, pooledGap: known, bias: known })),
  /** For each challenger, on the tuning cases: its gap with the first variant for both, and with each one's best. */
  promptEffect: z.array(z.object({ challenger: z.string(), sharedPromptGap: known, bestPromptGap: known })),
  changes: Changes.nullable(),
  earlyStop: z.object({ look: z.int(), looks: z.int(), callsSaved: z.int(), usdSaved: known }).nullable(),
  method: z.object({
    seeds: z.int(),
    maxOutputTokens: known,
    batch: z.boolean(),
    cases: z.object({
      capability: z.int(),
      regression: z.int(),
      tuning: z.int(),
      untagged: z.int(),
      modelLabelled: z.int(),
    }),
    clusters: z.int().nullable(),
    tools: z.array(z.string()),
    judge: z
      .object({
        provider: z.string(),
        model: z.string(),
        simulated: z.boolean(),
        served: z.array(z.string()),
        costUsd: known,
        calibration: Calibration.nullable(),
      })
      .nullable(),
    budgetUsd: known,
    /** What the stored replies were billed. */
    costUsd: known,
    /** Counted against the budget besides, for replies that were lost or stated no usage. Absent from an older report. */
    presumedUsd: z.number().optional(),
  }),
});
export type Report = z.infer<typeof Report>;
