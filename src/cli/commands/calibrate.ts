import { stringify } from "csv-stringify/sync";
import { z } from "zod";
import type { Interval } from "../../core/interval.ts";
import type { Calibration } from "../../core/report.ts";
import { calibrate, drawForLabelling } from "../../features/calibrate/calibrate.ts";
import { percent, percentRange } from "../../text/format.ts";
import { defineCommand } from "../command.ts";

const share = (rate: Interval | null): string =>
  rate ? `${percent(rate.estimate)} (${percentRange(rate)})` : "an unknown share";

function describe({ labels, kappa, falsePassRate, falseFailRate }: Calibration): string {
  const agreement = kappa
    ? `κ is ${kappa.estimate?.toFixed(2)} (${kappa.lower.toFixed(2)} to ${kappa.upper.toFixed(2)}). Hold your bar, commonly 0.6, against the lower bound.`
    : "κ cannot be told, since the labels are all alike. Label some answers of the other kind.";
  return [
    `On ${labels} labelled answers, ${agreement}`,
    `The judge passes ${share(falsePassRate)} of wrong answers, and fails ${share(falseFailRate)} of right ones.`,
    "This run's report now shows it, as will each later one with the same judge and rubrics.",
  ].join("\n");
}

export default defineCommand({
  arguments: "<run> [labels]",
  summary: "hold a run's judge against reference labels; without them, print a sheet of answers to label",
  options: { "--size <count>": "the answers on the sheet (default: 100)" },
  examples: ["bakeoff calibrate pr-481 > labels.csv", "bakeoff calibrate pr-481 labels.csv"],
  input: z.object({
    run: z.string(),
    labels: z.string().optional(),
    size: z.coerce.number("Give a number").int().positive().max(2000).default(100),
  }),
  async run({ run: id, labels, size }, session) {
    const { store } = await session.backend();
    if (labels === undefined) {
      const sheet = await drawForLabelling(store, id, size);
      session.print({ sheet }, () => stringify(sheet, { header: true, bom: true, escape_formulas: true }).trimEnd());
      session.note(
        `Save this as CSV, fill in \`pass\` with yes or no, then run \`bakeoff calibrate ${id} FILE${session.backendFlags}\`.`,
      );
      return;
    }
    const calibration = await calibrate(store, id, labels);
    session.print(calibration, () => describe(calibration));
  },
});
