import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { z } from "zod";
import type { Labelled } from "../../app/label.ts";
import { readLog } from "../../app/read-log.ts";
import { InputError } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { isSimulated } from "../../core/model.ts";
import { caseLine } from "../../features/migrate/case-line.ts";
import { type Draw, draw } from "../../features/migrate/draw.ts";
import { writeSet } from "../../features/migrate/sample-file.ts";
import { endOf } from "../../features/migrate/timestamp.ts";
import { type Request, requestReader } from "../../features/migrate/traffic.ts";
import { loadSuite } from "../../suite/load/load.ts";
import { quoted, someOf } from "../../text/abridge.ts";
import { count, percent, plural, usd } from "../../text/format.ts";
import { tabulate } from "../../text/table.ts";
import { textTable, wrap } from "../../text/terminal-layout.ts";
import { defineCommand, EXIT } from "../command.ts";
import { progressDisplay } from "../progress.ts";

const MOST_SLICES_SHOWN = 20;

function accountOf(log: string, { rows, firstUnusable }: Draw): string {
  const unusable = firstUnusable && ` The first is on line ${firstUnusable.line}: ${firstUnusable.reason}`;
  return `${log} has ${plural(rows.read, "row")}: ${count(rows.eligible)} to draw from, ${count(rows.earlier)} not after the date, and ${count(rows.unusable)} unusable.${unusable ?? ""}`;
}

function renderDraw(log: string, drawn: Draw, width: number): string[] {
  const { slices, passedOver } = drawn;
  const table = tabulate(slices.slice(0, MOST_SLICES_SHOWN), [
    { title: "Slice", words: true, cell: ({ slice }) => slice ?? "(none)" },
    { title: "Of traffic", cell: ({ trafficShare }) => percent(trafficShare) },
    { title: "Drawn", cell: (slice) => count(slice.drawn) },
    { title: "Of the draw", cell: (slice) => percent(slice.drawn / drawn.cases.length) },
  ]);
  const short = slices.filter((slice) => slice.drawn < slice.wanted);
  const shortfalls = short.map((slice) => `${slice.slice ?? "the log"} gave ${slice.drawn} of ${slice.wanted}`);
  return [
    wrap(
      `${accountOf(log, drawn)} Repeats count once. The draw passed over ${plural(passedOver.existingCase, "copy", "copies")} of existing cases, ${count(passedOver.promptExample)} of prompt examples and ${count(passedOver.anotherInput)} of inputs already drawn.`,
      width,
    ),
    ...(slices.some(({ slice }) => slice) ? [textTable(table, width)] : []),
    ...(short.length > 0
      ? [
          wrap(
            `There were too few distinct, usable inputs: ${someOf(shortfalls, 5)}. For the full set in proportion, use a longer log or a smaller --size.`,
            width,
          ),
        ]
      : []),
  ];
}

function labelsLine(label: string | undefined, labelled: Labelled | undefined): string {
  if (!labelled) return label ? `Labels are from the log's column ${label}.` : "The suite's cases need no labels.";
  const { model, run, costUsd, unlabelled } = labelled;
  const left = unlabelled > 0 ? ` It gave no label to ${plural(unlabelled, "input")}, left out.` : "";
  return `They are model-labelled, by ${model}${isSimulated(model) ? " (simulated)" : ""}, in run ${run}, which used ${usd(costUsd)} of its budget.${left}`;
}

const column = z.string().min(1).optional();

export default defineCommand({
  arguments: "<logs>",
  summary: "draw a fresh test set from production traffic",
  options: {
    "--suite <file>": "the suite that the set is for (required)",
    "--after <date>": "take only later inputs: the day that the suite or its prompt last changed (required)",
    "--size <cases>": "default: 400",
    "--seed <text>": "default: 1",
    "--out <file>": "a new .jsonl file (default: fresh.jsonl beside the suite)",
    "--label <column>": "the ground truth (default: expected)",
    "--labeller <file>": "label with the model in this YAML file, which is not a contestant",
    "--input <column>": "default: input or messages",
    "--time <column>": "default: timestamp, time, date or created_at",
    "--slice <column>": "default: slice or slices",
    "--dates <order>": "dmy or mdy, for dates such as 03/04/2026",
  },
  examples: [
    "bakeoff sample traffic.csv --suite suite.yaml --after 2026-10-31 --label resolved_queue",
    "bakeoff sample s3://logs/traffic.jsonl --suite suite.yaml --after 2026-10-31 --labeller labeller.yaml",
  ],
  input: z
    .object({
      logs: z.string(),
      suite: z.string("Name the suite that the set is for"),
      after: z.string("Give the day that the suite or its prompt last changed, such as 2026-10-31"),
      size: z.coerce.number("Give a number of cases").int().min(1).max(LIMITS.cases).default(400),
      seed: z.string().default("1"),
      out: z.string().endsWith(".jsonl", "Name a .jsonl file").optional(),
      label: column,
      labeller: z.string().optional(),
      input: column,
      time: column,
      slice: column,
      dates: z.enum(["dmy", "mdy"], "Give dmy or mdy").optional(),
    })
    .refine(({ label, labeller }) => !(label && labeller), "Give either --label or --labeller, not both."),
  async run({ logs, suite: file, size, seed, out = join(dirname(file), "fresh.jsonl"), labeller, ...shape }, session) {
    const after = endOf(shape.after, shape.dates);
    if (existsSync(out))
      throw new InputError(`${out} exists, and a drawn set is never replaced. Give --out another name.`);
    const suite = await loadSuite(file);
    const labelling = labeller
      ? await (await import("../../app/label.ts")).openLabeller(
          labeller,
          suite,
          await session.backend(),
          progressDisplay(session),
        )
      : undefined;
    const needsLabels = !labeller && suite.cases.some((placed) => placed.whole().expected !== undefined);
    const label = shape.label ?? (needsLabels ? (suite.columns?.expected ?? "expected") : undefined);

    const requestOf = requestReader(logs, suite, { ...shape, after, label });
    async function* read(): AsyncGenerator<Request> {
      for await (const row of readLog(logs, session.terminal.env)) yield requestOf(row);
    }
    const drawn = await draw(read, suite, { size, seed });
    if (drawn.cases.length === 0) {
      throw new InputError(`Nothing new was found. ${accountOf(logs, drawn)}`);
    }
    if (shape.slice && !drawn.slices.some(({ slice }) => slice)) {
      throw new InputError(`No row of ${logs} has a ${quoted(shape.slice)}. Give --slice the name of a column.`);
    }
    const labelled = await labelling?.(drawn.cases);
    if (labelled && "unfinished" in labelled) {
      session.note(labelled.unfinished);
      return EXIT.noDecision;
    }

    const cases = labelled?.cases ?? drawn.cases;
    const notes = labelled && { labelledBy: labelled.model };
    const sha256 = await writeSet(out, cases.map((testCase) => caseLine(testCase, suite.columns, notes)).join(""));
    const labels = labelled ? { ...labelled, cases: undefined } : label ? { column: label } : null;
    session.print({ ...drawn, file: out, sha256, cases: cases.length, seed, after: new Date(after), labels }, () => {
      const { width } = session;
      return [
        ...renderDraw(logs, drawn, width),
        wrap(
          `Wrote ${plural(cases.length, "case")} to ${out}, with SHA-256 ${sha256.slice(0, 12)}. ${labelsLine(label, labelled)} List ${relative(dirname(file), out)} under \`cases\`, and tune no prompt on it.`,
          width,
        ),
      ].join("\n\n");
    });
    return EXIT.decided;
  },
});
