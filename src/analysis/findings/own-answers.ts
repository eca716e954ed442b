import { countOf } from "../../stats/count.ts";
import { count, plural } from "../../text/format.ts";
import type { RunView } from "../decision/run-view.ts";
import { capabilityRows } from "../decision/run-view.ts";
import type { Voiding } from "./finding.ts";

const FEWEST_MATCHES = 10;
/** Where a grader looks for the very words, a good model finds them, so only a match on about every case tells. */
const NEARLY_ALL = { own: 0.98, rival: 0.95 };
/** Elsewhere two writers seldom agree word for word. */
const OFTEN = { own: 0.3, timesRival: 4 };

/** Free-text answers that are one entry's replies measure likeness to that entry, for it or against it. */
export function ownAnswers(view: RunView): Voiding[] {
  const { results } = view;
  const contestants = results.entries(({ role }) => role !== "baseline");
  for (const kind of ["open", "matched"] as const) {
    const sides = contestants.map((entry) => {
      const rows = capabilityRows(view, entry).filter((row) => results.cases.at(row).freeText === kind);
      const trials = rows
        .map((row) => results.trials(entry, [row]).filter(({ replied }) => replied))
        .filter(({ length }) => length > 0);
      const matches = countOf(trials, (seeds) => seeds.some(({ verbatim }) => verbatim));
      return { entry, matches, cases: trials.length, share: matches / trials.length };
    });
    const [author, ...rivals] = sides.filter(({ cases }) => cases > 0).sort((a, b) => b.share - a.share);
    if (!author || author.matches < FEWEST_MATCHES) continue;
    const standsOut = rivals.some(
      ({ share }) =>
        (author.share >= NEARLY_ALL.own && share <= NEARLY_ALL.rival) ||
        (kind === "open" && author.share >= Math.max(OFTEN.own, OFTEN.timesRival * share)),
    );
    if (!standsOut) continue;
    const { id } = results.entry(author.entry);
    return [
      {
        code: "own-answers",
        entry: null,
        cause: `the expected answers are the replies of ${id}, word for word, on ${count(author.matches)} of ${plural(author.cases, "free-text case")}, so the scores measure likeness to ${id} and not quality`,
        fix: `Have a person, or a model that is no entry, write them, then run \`bakeoff regrade ${view.id} SUITE\`. If one did, say so in each case's \`labelledBy\`: \`person\`, or the model's id.`,
      },
    ];
  }
  return [];
}
