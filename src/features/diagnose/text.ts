import { caveatsOf } from "../../report/captions.ts";
import { abridge, brief, oneLine } from "../../text/abridge.ts";
import { count, list, plural, points, pointsRange } from "../../text/format.ts";
import { type Cell, type Column, inline, tabulate } from "../../text/table.ts";
import { textTable, wrap } from "../../text/terminal-layout.ts";
import type { ByGrading, CaseGroup } from "./bisect.ts";
import type { Diagnosis } from "./diagnose.ts";

const cellOf = (part: CaseGroup): Cell | null =>
  part && {
    text: points(part.difference.estimate),
    note: `${pointsRange(part.difference)}; ${plural(part.cases, "case")}`,
  };

/** The bisection in its six steps, ending with the likeliest cause. */
export function renderDiagnosis(
  { run, entries, earlier, requests, stops, gaps, failures, cause, otherCauses }: Diagnosis,
  width: number,
): string {
  const say = (text: string, lead?: string): string => wrap(text, width, lead);
  const table = <Item>(items: Item[], columns: Column<NoInfer<Item>>[]): string =>
    textTable(tabulate(items, columns), width);
  const nameOf = (id: string): string =>
    inline({ text: id, note: caveatsOf(entries.find((entry) => entry.id === id) ?? {}).join(", ") });
  const entryColumn: Column<{ entry: string }> = { title: "Entry", words: true, cell: ({ entry }) => nameOf(entry) };

  function incumbent(): string {
    if (!earlier) return say("There is no earlier run of this suite. Name one with --against.");
    const hashes =
      earlier.differingHashes.length > 0
        ? `These hashes differ: ${list(earlier.differingHashes)}.`
        : "All three hashes are the same.";
    const change = cellOf(earlier.incumbent?.all ?? null);
    return say(
      `${change ? `Since ${earlier.run} it has moved by ${change.text} points (${change.note}).` : `Run ${earlier.run} does not have it on these cases.`} ${hashes}`,
    );
  }

  function differences(): string {
    if (!requests) return say("Fewer than two entries were called, so there is nothing to compare.");
    const texts = requests.differences.some(({ kind }) => kind === "text")
      ? ""
      : " Every entry was sent the same texts, in the same roles.";
    return `${say(`Case ${brief(requests.case)}, as it left here.${texts}`)}\n${table(requests.differences, [
      {
        title: "What differs",
        words: true,
        cell: ({ what, kind }) => (kind === "text" ? `“${oneLine(abridge(what, 60))}”` : what),
      },
      ...requests.entries.map(
        (id, at): Column<{ sent: (string | null)[] }> => ({
          title: nameOf(id),
          words: true,
          cell: ({ sent }) => abridge(sent[at] ?? "not sent", 80),
        }),
      ),
    ])}`;
  }

  function grading(): string {
    const rows: ({ title: string } & ByGrading)[] = gaps.map((gap) => ({
      ...gap,
      title: `${nameOf(gap.entry)} against the incumbent`,
    }));
    if (earlier?.incumbent) rows.push({ ...earlier.incumbent, title: `The incumbent since ${earlier.run}` });
    if (!rows.some(({ judged }) => judged)) return say("No comparison rests on a judge.");
    return table(rows, [
      { title: "Difference in points", words: true, cell: ({ title }) => title },
      { title: "Programmatic", cell: ({ programmatic }) => cellOf(programmatic) ?? "no cases" },
      { title: "Judged", cell: ({ judged }) => cellOf(judged) },
    ]);
  }

  const reasons = [...new Set(stops.flatMap(({ counts }) => Object.keys(counts)))];
  const readings = failures.map(
    ({ case: id, entry, seed, mark, reason, output }) =>
      `${say(`${mark ? `[${mark}] ` : ""}${brief(id)}, ${nameOf(entry)}, seed ${seed}: ${reason}`, "- ")}\n${say(abridge(output, 200) || "(no text)", "    > ")}`,
  );
  const steps: [title: string, body: string][] = [
    ["Did the incumbent itself fall?", incumbent()],
    ["Were the entries asked the same?", differences()],
    [
      "How did the replies end?",
      table(stops, [
        entryColumn,
        ...reasons.map(
          (title): Column<Diagnosis["stops"][number]> => ({ title, cell: ({ counts }) => count(counts[title] ?? 0) }),
        ),
      ]),
    ],
    ["Is it the judge?", grading()],
    [
      "Failures to read",
      readings.length > 0
        ? [...readings, say(`\`bakeoff show ${run} CASE\` has the whole transcripts.`)].join("\n")
        : "There are none.",
    ],
    [
      "Where both sides ran clean (a diagnostic only: leaving cases out biases the gap)",
      gaps.length > 0
        ? table(gaps, [
            entryColumn,
            { title: "Against the incumbent, in points", cell: ({ clean }) => cellOf(clean) ?? "no clean case" },
            { title: "Left out", cell: ({ of, clean }) => `${count(of - (clean?.cases ?? 0))} of ${count(of)}` },
          ])
        : "The run has only its incumbent.",
    ],
  ];
  return [
    ...steps.map(([title, body], at) => `${say(title, `${at + 1}. `)}\n${body}`),
    ...otherCauses.map(({ code, message }) => say(`Also seen (${code}): ${message}`)),
    say(`Likeliest cause (${cause.code}): ${cause.message}`),
  ].join("\n\n");
}
