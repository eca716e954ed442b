import { isChallenger } from "../../core/entry.ts";
import type { Finding } from "../../core/report.ts";
import type { Recordings } from "../../entries/recordings.ts";
import { countOf } from "../../stats/count.ts";
import type { FrozenEntry, KeptRow, Snapshot } from "../../suite/snapshot.ts";
import { count, list, plural } from "../../text/format.ts";
import { firstCapabilityRow } from "../results/case-table.ts";
import { MOST_UNKNOWN } from "../results/figures.ts";
import { supplyOutputs } from "../results/invalid-trials.ts";
import { warning } from "./finding.ts";

function missingRows(snapshot: Snapshot, rows: KeptRow[], { id }: FrozenEntry, recordings: Recordings): Finding[] {
  const { seeds, decision } = snapshot;
  const lacking = (some: KeptRow[]): number =>
    countOf(
      recordings.flatMap((held) => some.map((row) => held.has(row.outline.id))),
      (has) => !has,
    );
  const [asked, capability] = [rows.slice(snapshot.rows.tuning), rows.slice(firstCapabilityRow(snapshot))];
  const missing = lacking(asked);
  if (missing === 0) return [];
  const voids = lacking(capability) / (capability.length * seeds) > decision.maxInvalidRate;
  const seen = `${count(missing)} of ${plural(asked.length * seeds, "trial")} of ${id} would have no recorded output`;
  const fix = supplyOutputs(recordings.findLastIndex(({ size }) => size > 0) + 1, seeds);
  const message = `${seen}${voids ? ", so only a very large gap could be decided" : ""}. ${fix}`;
  return [{ code: "missing-outputs", entry: id, level: voids ? "invalid" : "warning", message }];
}

function uncheckableLimits({ decision }: Snapshot, entry: FrozenEntry, recordings: Recordings): Finding[] {
  const outputs = recordings.flatMap((held) => [...held.values()]);
  const lacks = (field: "usage" | "latencyMs"): boolean =>
    countOf(outputs, ({ outline }) => outline[field] === undefined) > MOST_UNKNOWN * outputs.length;
  const needs = {
    maxCostRatio:
      entry.role === "baseline" ? [] : [lacks("usage") && "`usage` in its rows", !entry.price && "a `price`"],
    maxLatencyP95Ms: isChallenger(entry) ? [lacks("latencyMs") && "`latencyMs` in its rows"] : [],
  };
  return (["maxCostRatio", "maxLatencyP95Ms"] as const).flatMap((limit) => {
    const lacking = needs[limit].filter((need) => need !== false);
    if (decision[limit] === undefined || lacking.length === 0) return [];
    const blocked = isChallenger(entry) ? "it cannot win" : "no switch is possible";
    const message = `The entry ${entry.id} lacks ${list(lacking)}, so \`${limit}\` cannot be checked and ${blocked}. Add what it lacks, or drop the limit.`;
    return warning("uncheckable-limit", entry.id, message);
  });
}

/** What the files of recorded entries, given by entry id, show before a run. */
export const recordingFindings = (snapshot: Snapshot, rows: KeptRow[], recorded: Map<string, Recordings>): Finding[] =>
  snapshot.entries.flatMap((entry) => {
    const recordings = recorded.get(entry.id);
    if (!recordings) return [];
    return [...missingRows(snapshot, rows, entry, recordings), ...uncheckableLimits(snapshot, entry, recordings)];
  });
