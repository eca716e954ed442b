import { isDeepStrictEqual } from "node:util";
import { incumbentOf, isChallenger } from "../../core/entry.ts";
import type { Model } from "../../core/model.ts";
import type { Calibration, Finding } from "../../core/report.ts";
import { kindOf } from "../../entries/entry.ts";
import { makerOf, pinOf } from "../../providers/model-ids.ts";
import { samplingOf } from "../../providers/params.ts";
import { bound, DIFFERENCE, momentsOf } from "../../stats/padded.ts";
import { rowCount, type Snapshot } from "../../suite/snapshot.ts";
import { count, list, percent, plural } from "../../text/format.ts";
import { promptVariables } from "../../text/template.ts";
import { tailOf } from "../decision/compare.ts";
import { MOST_DECOY_PASSES } from "../decision/quality.ts";
import { type CaseTable, firstCapabilityRow, rowsBetween } from "../results/case-table.ts";
import { note, warning } from "./finding.ts";

const MIN_SEEDS = 3;
const MIN_CLUSTERS = 20;
const MIN_KAPPA = 0.6;

/** What both sides leave to their vendors is how each would be deployed, so only a difference is flagged. */
function samplingDiffers({ entries }: Snapshot): Finding[] {
  const incumbent = incumbentOf({ entries });
  if (!kindOf(incumbent).direct) return [];
  const shown = (value: unknown): string => (value === undefined ? "the vendor's default" : JSON.stringify(value));
  const theirs = samplingOf(incumbent);
  return entries.flatMap((entry) => {
    if (!isChallenger(entry) || !kindOf(entry).direct) return [];
    const own = samplingOf(entry);
    const differences = Object.keys({ ...theirs, ...own })
      .filter((name) => !isDeepStrictEqual(own[name], theirs[name]))
      .map((name) => `${name} is ${shown(own[name])} for ${entry.id} and ${shown(theirs[name])} for ${incumbent.id}`);
    if (differences.length === 0) return [];
    const fix = "Set them alike in `params`, unless this is how each would be deployed.";
    const message = `Sampling differs, which may explain a gap: ${differences.join("; ")}. ${fix}`;
    return warning("sampling-differs", entry.id, message);
  });
}

function aliases({ entries, judge }: Snapshot): Finding[] {
  const flag = (model: Model, entry: string | null): Finding[] => {
    if (!kindOf(model).direct || pinOf(model) !== "alias") return [];
    const message = `The model of ${entry ?? "the judge"}, ${model.model}, is an alias that its vendor can move, so this result may not last. Name a pinned version.`;
    return [warning("alias", entry, message)];
  };
  return [...entries.flatMap((entry) => flag(entry, entry.id)), ...(judge ? flag(judge, null) : [])];
}

export function judgeFindings({ entries, judge }: Snapshot, calibration: Calibration | null | undefined): Finding[] {
  if (!judge) return [];
  const findings: Finding[] = [];
  const kin = entries.filter((entry) => entry.role !== "baseline" && makerOf(entry) === makerOf(judge));
  if (kin.length > 0) {
    const message = `The judge, ${judge.model}, comes from the same vendor as ${list(kin.map(({ id }) => id))}, and judges tend to favour their own family. Use a judge from another vendor.`;
    findings.push(warning("judge-vendor", null, message));
  }
  if (!calibration) {
    const message =
      "A judge should be held against reference labels. `bakeoff calibrate RUN` measures how far to trust this one.";
    findings.push(note("uncalibrated-judge", null, message));
  } else if ((calibration.kappa?.lower ?? -1) < MIN_KAPPA) {
    const { kappa, labels } = calibration;
    const agreement = `On ${plural(labels, "label")}, the judge's agreement with the reference (κ)`;
    findings.push(
      kappa && kappa.upper < MIN_KAPPA
        ? warning(
            "weak-judge",
            null,
            `${agreement} is ${kappa.estimate?.toFixed(2)} and at most ${kappa.upper.toFixed(2)}, short of ${MIN_KAPPA}. Sharpen the rubric or name another judge, then run \`bakeoff regrade RUN SUITE\`.`,
          )
        : note(
            "weak-judge",
            null,
            `${agreement} is not shown to reach ${MIN_KAPPA}. Label more cases, or sharpen the rubric.`,
          ),
    );
  }
  return findings;
}

function answerInPrompt({ prompt, variants = [], entries }: Snapshot): Finding[] {
  const variables = [prompt, ...variants, ...entries.map((entry) => entry.prompt)].flatMap(promptVariables);
  const message =
    "A prompt holds `{{expected}}`, so the models are shown the answer that they are graded on. Take it out of the prompt.";
  return variables.some((name) => /^expected(\.|$)/i.test(name)) ? [warning("answer-in-prompt", null, message)] : [];
}

/** Guard slices on which even failing every case that the incumbent passes would not be shown worse. */
function smallGuards(snapshot: Snapshot, cases: CaseTable, rows: number[]): Finding[] {
  const tail = tailOf(snapshot, "guard", { share: 1, interim: false });
  const canFire = (size: number, clusters?: Int32Array): boolean =>
    bound(momentsOf(new Float64Array(size).fill(-1), clusters), DIFFERENCE, tail, 1) < 0;
  return [...new Set(snapshot.decision.guardSlices)].flatMap((slice) => {
    const own = rows.filter((row) => cases.at(row).slices.includes(slice));
    if (own.length === 0 || canFire(own.length, cases.clustersOf(own))) return [];
    const clustering = cases.clusteringOf(own);
    const size = `${plural(own.length, "case")}${clustering ? ` in ${plural(clustering.count, "cluster")}` : ""}`;
    const message = `The guard slice ${slice} has ${size}, too few ever to rule a challenger out. One that trails on it is only held back, and chance alone can do that. Add ${clustering ? "clusters" : "cases"} to it.`;
    return warning("small-guard", null, message);
  });
}

function passesDecoys({ decoy }: Snapshot): Finding[] {
  if (!decoy || decoy.passRate < MOST_DECOY_PASSES) return [];
  const message = `The graders pass ${decoy.what} on ${percent(decoy.passRate)} of the cases tried, so they cannot show that an entry is within the margin. Tighten them.`;
  return [warning("passes-decoys", null, message)];
}

function gaps(snapshot: Snapshot, tagged: boolean): Finding[] {
  const { entries, seeds } = snapshot;
  const contest = entries.some(isChallenger);
  const lacks = (role: string): boolean => contest && !entries.some((entry) => entry.role === role);
  const kinds = entries.map(kindOf);
  const seedAdvice = (kinds.find(({ prompted }) => !prompted) ?? kinds[0])?.advice.addSeeds;
  const notes: [applies: boolean, code: string, message: string][] = [
    [
      lacks("cheap"),
      "no-cheap-entry",
      "No cheap model was entered, and one may be good enough. Add an entry with `role: cheap`.",
    ],
    [
      lacks("baseline"),
      "no-baseline",
      "Nothing shows that the suite can tell a weak model from a good one. Add an entry with `role: baseline`.",
    ],
    [
      seeds < MIN_SEEDS,
      "few-seeds",
      `With ${plural(seeds, "seed")}, an unsteady answer looks like a steady one. ${seedAdvice} \`seeds: ${MIN_SEEDS}\`.`,
    ],
    [
      !tagged,
      "untagged-cases",
      "No case has a `kind`. Cases that grew from the incumbent's failures favour it; `bakeoff audit` helps to find and tag them.",
    ],
  ];
  return notes.flatMap(([applies, code, message]) => (applies ? note(code, null, message) : []));
}

/** What can be said of a suite before any call: `plan` and the report both show it. */
export function protocolFindings(snapshot: Snapshot, cases: CaseTable, calibration?: Calibration | null): Finding[] {
  const rows = rowsBetween(0, rowCount(snapshot));
  const capability = rows.slice(firstCapabilityRow(snapshot));
  const clusters = cases.clusteringOf(capability);
  const fewClusters = (effective: number): Finding =>
    warning(
      "few-clusters",
      null,
      `The cases are worth about ${count(effective)} equal clusters. With fewer than ${MIN_CLUSTERS}, intervals are wide and less sure. Add cases from new clusters.`,
    );
  return [
    ...answerInPrompt(snapshot),
    ...passesDecoys(snapshot),
    ...(snapshot.entries.some(isChallenger) ? smallGuards(snapshot, cases, capability) : []),
    ...samplingDiffers(snapshot),
    ...aliases(snapshot),
    ...(cases.repeats > 0
      ? [
          note(
            "repeated-cases",
            null,
            `${plural(cases.repeats, "case asks", "cases ask")} the same as another. Each set of copies counts as one cluster.`,
          ),
        ]
      : []),
    ...(clusters && clusters.effective < MIN_CLUSTERS ? [fewClusters(clusters.effective)] : []),
    ...(rows.some((row) => cases.at(row).judged) ? judgeFindings(snapshot, calibration) : []),
    ...gaps(
      snapshot,
      rows.some((row) => cases.at(row).tagged),
    ),
  ];
}
