import type { Finding } from "../../core/report.ts";
import type { Origin } from "../../core/run.ts";
import { count, list, pointsInterval } from "../../text/format.ts";
import type { Decided } from "../decision/decide.ts";
import { isInsensitive } from "../decision/quality.ts";
import { capabilityRows, type RunView, servedJudges } from "../decision/run-view.ts";
import { MOST_SLICES } from "../summary/failure-map.ts";
import { note, warning } from "./finding.ts";

function insensitiveSuite({ baselines }: Decided): Finding[] {
  // An invalid comparison has a finding of its own, and says nothing of the suite.
  const measured = baselines.find(({ verdict }) => verdict !== "invalid");
  if (!measured || !isInsensitive(baselines)) return [];
  const { challenger, against } = measured;
  const message = `The suite did not show the weak baseline ${challenger} to be worse than ${against} (${pointsInterval(measured)} points), so it cannot show that a cheaper entry is as good. Add more or harder cases.`;
  return [warning("insensitive-suite", challenger, message)];
}

function judgeDiffers(view: RunView, earlier: RunView | undefined): Finding[] {
  const [now, before] = [view, earlier].map((run) => (run ? servedJudges(run) : []));
  if (!earlier || !now?.length || !before?.length) return [];
  const sameModel = now.join() === before.join();
  if (sameModel && view.results.snapshot.judgeHash === earlier.results.snapshot.judgeHash) return [];
  const change = sameModel
    ? `The judge's settings or rubrics differ from those of ${earlier.id}`
    : `The judge was ${list(before)} in ${earlier.id} and is ${list(now)} now`;
  const message = `${change}, so judged scores can move with no change in the entries. \`bakeoff diagnose ${view.id} --against ${earlier.id}\` tells the two apart.`;
  return [warning("judge-differs", null, message)];
}

function slicesLeftOut(view: RunView): Finding[] {
  const { size } = view.results.cases.bySlice(capabilityRows(view, view.results.incumbent));
  const message = `The report shows the guard slices and the ${MOST_SLICES} largest of ${count(size)} slices.`;
  return size > MOST_SLICES ? [note("many-slices", null, message)] : [];
}

/** What shows only beside something else: the baseline, an earlier run, the entries that came first. */
export function contextFindings(view: RunView, decided: Decided, origin: Origin, earlier?: RunView): Finding[] {
  const late = (id: string): Finding =>
    note(
      "late-entrant",
      id,
      `The entry ${id} joined after the others' results were known. Its interval allows for that, and for every other entry that has joined those replies.`,
    );
  return [
    ...insensitiveSuite(decided),
    ...(origin.kind === "add" ? [] : judgeDiffers(view, earlier)),
    ...("late" in origin ? origin.late.map(late) : []),
    ...slicesLeftOut(view),
  ];
}
