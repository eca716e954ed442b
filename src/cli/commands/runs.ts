import { z } from "zod";
import type { ListedRun } from "../../app/runs.ts";
import { asListed, listRuns } from "../../app/runs.ts";
import { moment } from "../../report/captions.ts";
import { tabulate } from "../../text/table.ts";
import { textTable } from "../../text/terminal-layout.ts";
import { defineCommand } from "../command.ts";

function outcomeOf({ status, result, halt }: ListedRun): string {
  if (status !== "finished" || !result) return halt ? `${status}: ${halt.reason}` : status;
  const winner = result.entries.find(({ id }) => id === result.entry);
  const outcome = winner ? `switch to ${winner.id}${winner.system ? " (system)" : ""}` : result.outcome;
  return result.simulated ? `${outcome} (simulated)` : outcome;
}

export default defineCommand({
  arguments: "",
  summary: "list runs, newest first",
  options: { "--suite <name>": "only this suite's", "--limit <count>": "how many (default: 50)" },
  examples: ["bakeoff runs", "bakeoff runs --suite claims-triage --json"],
  input: z.object({
    suite: z.string().optional(),
    limit: z.coerce.number("Give a number").int().positive().default(50),
  }),
  async run({ suite, limit }, session) {
    const { store, runner } = await session.backend();
    const damaged: string[] = [];
    const all = await listRuns(store, suite, ({ summary }) => damaged.push(summary));
    for (const fault of damaged) session.note(`${fault} That run is not listed.`);
    const runs = await Promise.all(all.slice(0, limit).map((run) => asListed(runner, run)));
    session.print({ runs, damaged: damaged.length > 0 ? damaged : undefined }, () => {
      if (runs.length === 0)
        return damaged.length > 0
          ? "No other run is here."
          : "There are no runs here. Start one with `bakeoff run SUITE`, or try `bakeoff demo`.";
      const table = tabulate(runs, [
        { title: "Run", words: true, cell: ({ id }) => id },
        { title: "Suite", words: true, cell: (run) => run.suite },
        { title: "Started", words: true, cell: ({ createdAt }) => moment(createdAt) },
        { title: "Outcome", words: true, cell: outcomeOf },
      ]);
      const more =
        all.length > runs.length ? `\n… and ${all.length - runs.length} older. Raise --limit to see them.` : "";
      return textTable(table, Infinity) + more;
    });
  },
});
