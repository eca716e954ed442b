import { someOf } from "../../text/abridge.ts";
import { count, percent, plural } from "../../text/format.ts";
import { tabulate } from "../../text/table.ts";
import { textTable, wrap } from "../../text/terminal-layout.ts";
import type { Audit } from "./audit.ts";

const MOST_NAMED = 5;

function suggestionTable({ suggestions }: Audit, width: number): string {
  const groups = new Map<string, { kind: string; ids: string[] }>();
  for (const { id, kind, reason } of suggestions) {
    if (!groups.get(reason)?.ids.push(id)) groups.set(reason, { kind, ids: [id] });
  }
  const table = tabulate(
    [...groups],
    [
      { title: "Suggested", words: true, cell: ([, { kind }]) => kind },
      { title: "Cases", cell: ([, { ids }]) => count(ids.length) },
      { title: "Because", words: true, cell: ([reason]) => reason },
      { title: "Such as", words: true, cell: ([, { ids }]) => someOf(ids, 1, 1) },
    ],
  );
  return textTable(table, width);
}

function findings(found: Audit): string[] {
  const { suggestions, duplicates, boundElsewhere, incumbent } = found;
  const about = (names: string[], what: string, advice: string): string[] =>
    names.length > 0 ? [`${what} (${count(names.length)}): ${someOf(names, MOST_NAMED)}. ${advice}`] : [];
  const ids = (cases: { id: string }[]): string[] => cases.map(({ id }) => id);
  const pairs = (holds: (copy: Audit["duplicates"][number]) => boolean): string[] =>
    duplicates.filter(holds).map(({ id, of }) => `${id} of ${of}`);

  const failures = suggestions.filter(({ kind }) => kind === "regression").length;
  const bias = `${plural(failures, "untagged case")} (${percent(failures / found.cases)} of the suite) came from failures. They test what was mended for ${incumbent}, yet until they are tagged they count towards the decision.`;
  return [
    ...(failures > 0 ? [bias] : []),
    ...about(
      pairs(({ exact, sameAnswer }) => exact && sameAnswer),
      "Duplicates",
      "Each counts twice. Keep one.",
    ),
    ...about(
      pairs(({ exact, sameAnswer }) => exact && !sameAnswer),
      "Duplicates with another answer",
      "Check which answer is right.",
    ),
    ...about(
      pairs(({ exact }) => !exact),
      "Near-copies",
      "Keep one, or give them one `cluster`, so that they count as one.",
    ),
    ...about(
      ids(found.inPrompt),
      "Cases that are examples in a prompt",
      "The prompt gives their answers away. Remove them, or tag them as regression.",
    ),
    ...about(
      boundElsewhere.map(({ id, boundTo }) => `${id} (${boundTo})`),
      "Regression cases bound to a model that is not the incumbent",
      "They no longer gate it. Archive them.",
    ),
    ...about(
      ids(found.labelledByContestant),
      "Cases labelled by a contestant",
      "It is marked against its own answers. Draw them again with another labeller.",
    ),
    ...about(
      found.changedSets,
      "Drawn sets that no longer match their digest",
      "They were edited after the draw. Draw a new set.",
    ),
  ];
}

export function renderAudit(found: Audit, width: number): string {
  const kinds = tabulate(Object.entries(found.kinds), [
    { title: "Kind", words: true, cell: ([kind]) => kind },
    { title: "Cases", cell: ([, { cases }]) => count(cases) },
    { title: "Share", cell: ([, { share }]) => percent(share) },
  ]);
  const lines = findings(found).map((finding) => wrap(finding, width, "- "));
  return [
    wrap(`${found.suite} has ${plural(found.cases, "case")}. Its incumbent is ${found.incumbent}.`, width),
    textTable(kinds, width),
    ...(found.suggestions.length > 0 ? [suggestionTable(found, width)] : []),
    lines.join("\n") || "No duplicates, prompt examples or stale regression cases were found.",
  ].join("\n\n");
}
