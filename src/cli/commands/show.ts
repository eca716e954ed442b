import { z } from "zod";
import { readCasesOf } from "../../app/cases.ts";
import { RunId } from "../../core/ids.ts";
import { caveatsIn } from "../../report/captions.ts";
import { caseTable, renderCase } from "../../report/show.ts";
import { SIGNS } from "../../report/trial-words.ts";
import { inline } from "../../text/table.ts";
import { textTable, wrap } from "../../text/terminal-layout.ts";
import { defineCommand } from "../command.ts";

export default defineCommand({
  arguments: "<run> [case]",
  summary: "read a case's transcripts, or list the most telling cases",
  options: { "--entry <id>": "only this entry", "--seed <n>": "only this seed, counting from 1" },
  examples: ["bakeoff show my-run", "bakeoff show my-run claim-017 --entry sonnet --seed 1"],
  input: z.object({
    run: RunId,
    case: z.string().optional(),
    entry: z.string().optional(),
    seed: z.coerce.number("Give a whole number from 1").int().min(1).optional(),
  }),
  async run({ run, case: id, entry, seed }, session) {
    const { store } = await session.backend();
    const { spec, views } = await readCasesOf(store, run, { id, entry, seed });
    const caveats = new Map(spec.snapshot.entries.map((other) => [other.id, caveatsIn(spec.origin, other).join(", ")]));
    const nameOf = (text: string): string => inline({ text, note: caveats.get(text) });
    const listing = (): string[] => [
      wrap(`The most telling cases of run ${run}. ${SIGNS}.`, session.width),
      textTable(caseTable(views, nameOf), session.width),
      `Read one with: bakeoff show ${run} CASE${session.backendFlags}`,
    ];
    session.print({ run, cases: views }, () => {
      if (views.length === 0) return `Run ${run} has no graded case yet.`;
      return (id === undefined ? listing() : views.map((view) => renderCase(view, nameOf))).join("\n\n");
    });
  },
});
