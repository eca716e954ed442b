import { z } from "zod";
import { readLog } from "../../app/read-log.ts";
import { type ExperimentResult, judgeExperiment, titleOf } from "../../features/migrate/experiment.ts";
import { tallyOutcomes } from "../../features/migrate/outcome-log.ts";
import { DEFAULT_EFFECT } from "../../stats/online.ts";
import { count, percent, plural, points, pointsRange, setPercent } from "../../text/format.ts";
import { tabulate } from "../../text/table.ts";
import { textTable, wrap } from "../../text/terminal-layout.ts";
import { defineCommand, EXIT } from "../command.ts";

const fraction = (example: number): z.ZodCoercedNumber =>
  z.coerce.number(`Give a fraction, such as ${example}`).lt(1, `Give a fraction, such as ${example}`);

function render({ decision, plan, units, metrics, byTask }: ExperimentResult, width: number): string {
  const table = tabulate(
    [...metrics, ...byTask],
    [
      { title: "Share of units", words: true, cell: titleOf },
      { title: "Incumbent", cell: ({ incumbent }) => percent(incumbent.rate) },
      { title: "Challenger", cell: ({ challenger }) => percent(challenger.rate) },
      {
        title: "Difference, points",
        cell: ({ difference }) => ({ text: points(difference.estimate), note: pointsRange(difference) }),
      },
      { title: "Verdict", words: true, cell: ({ verdict }) => verdict ?? "withheld" },
    ],
  );
  const both = units.inBothArms > 0 ? ` Left out: ${plural(units.inBothArms, "unit")} seen in both arms.` : "";
  const method =
    `${plural(units.incumbent, "unit")} had the incumbent and ${count(units.challenger)} the challenger.${both} ` +
    `The intervals hold together at ${setPercent(1 - plan.alpha)}, however often you look.`;
  return [wrap(decision.summary, width), metrics.length > 0 && textTable(table, width), wrap(method, width)]
    .filter(Boolean)
    .join("\n\n");
}

export default defineCommand({
  arguments: "<log>",
  summary: "judge a production A/B test from its outcome log; safe to run daily",
  options: {
    "--share <fraction>": "the challenger's planned share of units (default: 0.5)",
    "--effect <fraction>": `the difference of interest, fixed before the start (default: ${DEFAULT_EFFECT})`,
    "--margin <fraction>": "how much worse the challenger may be (default: 0)",
    "--alpha <fraction>": "split over the metrics (default: 0.05)",
    "--unit <column>": "what was randomised (default: unit or user)",
    "--arms <incumbent,challenger>": "the log's names for the arms",
    "--first-task": "count only the first row of each unit",
    "--require <what>": "switch: exit 1 unless that is the verdict",
  },
  examples: ["bakeoff ab outcomes.csv", "bakeoff ab s3://logs/outcomes.jsonl --share 0.1 --unit account_id"],
  input: z.object({
    log: z.string(),
    share: fraction(0.1).positive().default(0.5),
    effect: fraction(0.03).positive().default(DEFAULT_EFFECT),
    margin: fraction(0.02).nonnegative().default(0),
    alpha: fraction(0.05).positive().max(0.2).default(0.05),
    unit: z.string().min(1).optional(),
    arms: z
      .string()
      .regex(/^([^,]+),(?!\1$)[^,]+$/, "Give two names with a comma between them, the incumbent's first")
      .transform((text) => text.split(",") as [string, string])
      .optional(),
    firstTask: z.boolean().optional(),
    require: z.literal("switch", "Give switch").optional(),
  }),
  async run({ log, share, effect, margin, alpha, require, ...shape }, session) {
    const tally = await tallyOutcomes(log, readLog(log, session.terminal.env), shape);
    const result = judgeExperiment(tally, { share, effect, margin, alpha });
    session.print(result, () => render(result, session.width));
    const { outcome } = result.decision;
    if (outcome === "invalid") return EXIT.noDecision;
    return require && outcome !== require ? EXIT.requirementUnmet : EXIT.decided;
  },
});
