import type { Report } from "../../core/report.ts";
import { list, pointsRange } from "../../text/format.ts";
import type { CaseGroup, Drift } from "./bisect.ts";

export interface LikelyCause {
  /** A finding's code, `judge-drift`, `suite-changed`, `incumbent-drift`, or `none`. */
  code: string;
  entry: string | null;
  /** What was seen, and what mends it. */
  message: string;
}

/** Warnings that can pass for a difference between models, from the most direct evidence to the least. */
const SEEN_IN_REPLIES = ["extractor-misses", "refusals", "judge-differs"];
const CIRCUMSTANTIAL = [
  "input-lost",
  "sampling-differs",
  "truncation",
  "provider-errors",
  "grader-errors",
  "missing-outputs",
];

const moved = (part: CaseGroup): boolean => part !== null && (part.difference.lower > 0 || part.difference.upper < 0);

function drifted({ run, changes }: Report, drift: Drift | null): LikelyCause[] {
  if (!changes || !drift?.all || !(moved(drift.all) || moved(drift.judged))) return [];
  const { earlier, differingHashes } = changes;
  const since = `The incumbent's own score has moved since ${earlier}`;
  const cause = (code: string, message: string): LikelyCause[] => [{ code, entry: null, message }];
  const harness = differingHashes.filter((hash) => hash !== "decision");
  if (harness.length > 0) {
    const hashes = `${list(harness)} ${harness.length > 1 ? "hashes differ" : "hash differs"}`;
    return cause(
      "suite-changed",
      `${since} (${pointsRange(drift.all.difference)} points), and the ${hashes}. The suite changed, so compare entries only within one run, or undo the change.`,
    );
  }
  if (drift.reconfigured) {
    return cause(
      "suite-changed",
      `${since} (${pointsRange(drift.all.difference)} points), and its model or parameters are not those of that run. To compare the two, enter both in one run.`,
    );
  }
  if (drift.judged && moved(drift.judged) && drift.programmatic && !moved(drift.programmatic)) {
    return cause(
      "judge-drift",
      `${since} on judged cases (${pointsRange(drift.judged.difference)} points) and not on programmatic ones, so the judge has likely moved under its name. \`bakeoff regrade ${earlier} SUITE\` shows what today's judge makes of the old replies; \`bakeoff calibrate ${run}\` tests it.`,
    );
  }
  return cause(
    "incumbent-drift",
    `${since} (${pointsRange(drift.all.difference)} points) with the suite unchanged. Check its served version and parameters in the two reports; if they agree, the model has drifted under its name.`,
  );
}

/** The causes that the evidence supports, likeliest first. There is always one. */
export function likelyCauses(report: Report, drift: Drift | null): [LikelyCause, ...LikelyCause[]] {
  const warned = (codes: string[]): LikelyCause[] =>
    codes.flatMap((wanted) => report.findings.filter(({ code, level }) => code === wanted && level === "warning"));
  const voiding = report.findings.filter(({ level }) => level === "invalid");
  const [likeliest, ...others] = [
    ...voiding,
    ...warned(SEEN_IN_REPLIES),
    ...drifted(report, drift),
    ...warned(CIRCUMSTANTIAL),
  ].map(({ code, entry, message }) => ({ code, entry, message }));
  const message =
    "Nothing points to the harness, so any gap is the models' own, on this suite and prompt. If the suite grew from the incumbent's failures, `bakeoff audit SUITE` shows how much.";
  return [likeliest ?? { code: "none", entry: null, message }, ...others];
}
