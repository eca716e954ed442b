import { z } from "zod";
import { rebaselineSuite } from "../../app/rebaseline.ts";
import { RunId } from "../../core/ids.ts";
import { isSimulated } from "../../core/model.ts";
import type { Rebaseline } from "../../features/migrate/rebaseline.ts";
import { writeSuiteEdits } from "../../features/migrate/user-files.ts";
import { plural } from "../../text/format.ts";
import { wrap } from "../../text/terminal-layout.ts";
import { defineCommand } from "../command.ts";

const nameOf = ({ id, model, system }: Rebaseline["incumbent"]): string =>
  `${id} (${model}${system ? ", system" : ""}${isSimulated(model) ? ", simulated" : ""})`;

function stepsOf({ incumbent, previous, variant, archived, harvested }: Rebaseline): string[] {
  return [
    `${nameOf(incumbent)} is the incumbent, and ${nameOf(previous)} a challenger.`,
    ...(variant ? [`Its prompt variant, ${variant}, comes first.`] : []),
    ...archived.map(({ from, to, cases }) => {
      const what = `${plural(cases, "regression case")} of ${previous.model}`;
      return from === to
        ? `The suite stops listing ${from}, which keeps ${what}.`
        : `Archived from ${from} to ${to}: ${what}.`;
    }),
    ...(harvested
      ? [
          `New in ${harvested.file}: ${plural(harvested.cases, "regression case")} from the failures of ${incumbent.id}. \`--require regression\` fails until they are mended.`,
        ]
      : []),
  ];
}

export default defineCommand({
  arguments: "<run>",
  summary: "make a run's winner the suite's incumbent",
  options: {
    "--suite <file>": "the suite file that the run was frozen from (required)",
    "--write": "make the change; without it, the change is only shown",
  },
  examples: ["bakeoff rebaseline my-run --suite suite.yaml", "bakeoff rebaseline my-run --suite suite.yaml --write"],
  input: z.object({
    run: RunId,
    suite: z.string("Name the suite file that the run was frozen from"),
    write: z.boolean().default(false),
  }),
  async run({ run, suite, write }, session) {
    const { store } = await session.backend();
    const change = await rebaselineSuite(store, run, suite);
    const { edits, ...shown } = change;
    if (write) await writeSuiteEdits(suite, edits);

    const files = edits.map(({ path, before }) => ({ path, action: before === undefined ? "create" : "change" }));
    session.print({ run, ...shown, files, written: write && files.length > 0 }, () => {
      if (files.length === 0)
        return `${nameOf(change.incumbent)} is the incumbent already. There is nothing to change.`;
      return [
        stepsOf(change)
          .map((step) => wrap(step, session.width, "- "))
          .join("\n"),
        files.map(({ path, action }) => `  ${action} ${path}`).join("\n"),
        write ? "Written. Capability cases are as they were." : "Nothing was written. Add --write to make this change.",
      ].join("\n\n");
    });
  },
});
