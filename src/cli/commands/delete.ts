import { z } from "zod";
import { type DeleteResult, deleteFrom, isEmpty } from "../../app/delete.ts";
import { moment } from "../../report/captions.ts";
import { list, plural } from "../../text/format.ts";
import { defineCommand } from "../command.ts";

const NOT_DAYS = "Give a number of days, such as 90";

function runLine({ id, suite, createdAt, leftover }: DeleteResult["runs"][number]): string {
  const about = [suite, createdAt && moment(createdAt)].filter(Boolean).join(", ");
  return `${leftover ? "what is left of run" : "run"} ${id}${about && ` (${about})`}`;
}

function listOf({ runs, pushed, files, pages }: DeleteResult): string {
  const lines = [
    ...runs.map(runLine),
    ...pushed.map((name) => `the pushed suite ${name}`),
    ...files.map((file) => `${file}, which nothing else uses`),
    ...pages.map((folder) => `the pages in ${folder}, to be made anew from any runs that stay`),
  ];
  const parts = runs.length > 0 ? "\nA run goes with its transcripts, verdicts, reports and mail." : "";
  return `To be removed for good:\n${lines.map((line) => `  ${line}`).join("\n")}${parts}`;
}

function outcomeOf(result: DeleteResult, dryRun: boolean): string {
  if (isEmpty(result)) return "There is nothing to delete.";
  if (!result.deleted) return `${dryRun ? `${listOf(result)}\n` : ""}Nothing was deleted.`;
  const { runs, pushed, files } = result;
  const parts = [
    ...(runs.length > 0 ? [`${runs.length > 1 ? "runs" : "run"} ${list(runs.map(({ id }) => id))}`] : []),
    ...pushed.map((name) => `the pushed suite ${name}`),
    ...(files.length > 0 ? [`${plural(files.length, "file")} that nothing else used`] : []),
  ];
  return `Deleted ${parts.join("; ") || "the pages of suites that have no runs"}.`;
}

export default defineCommand({
  arguments: "[runs...]",
  summary: "remove runs for good, with all text that only they used",
  options: {
    "--older-than <days>": "every run that began longer ago",
    "--pushed <name>": "withdraw this pushed suite from the API and the watcher; its runs stay",
    "--dry-run": "only list what would go",
    "--yes": "do not ask; with no terminal it never does",
  },
  examples: [
    "bakeoff delete pr-481 pr-482",
    "bakeoff delete --older-than 90 --dry-run",
    "bakeoff delete --pushed claims-triage --aws",
  ],
  input: z.object({
    runs: z.array(z.string()),
    // An empty variable in a script must not read as 0, which is every run.
    olderThan: z
      .string()
      .regex(/^\d+(\.\d+)?$/, NOT_DAYS)
      .transform(Number)
      .optional(),
    pushed: z.string().optional(),
    dryRun: z.boolean().default(false),
    yes: z.boolean().default(false),
  }),
  async run({ runs, olderThan, pushed, dryRun, yes }, session) {
    const { ask } = session.terminal;
    const request = { runs, olderThanDays: olderThan, pushed: pushed === undefined ? [] : [pushed], dryRun };
    const result = await deleteFrom(await session.backend(), request, async (listed) => {
      session.note(listOf(listed));
      return yes || !ask || /^y(es)?$/i.test((await ask("Delete? [y/N] ")).trim());
    });
    session.print(result, () => [outcomeOf(result, dryRun), ...result.kept.map((why) => `Kept: ${why}`)].join("\n"));
  },
});
