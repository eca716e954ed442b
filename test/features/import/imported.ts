import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { grade } from "../../../src/grading/grade.ts";
import { loadSuite } from "../../../src/suite/load/load.ts";
import { conversation } from "../../../src/text/conversation.ts";
import { bakeoff, scratch } from "../../support/cli.ts";

/** Saves the files, imports those named in `from` (by default the first), and gives what a user would then see. */
export async function imported(files, from = Object.keys(files).slice(0, 1)) {
  const root = scratch(files);
  const dir = join(root, "new");
  const suite = join(dir, "suite.yaml");
  const result = await bakeoff(["--json", "init", dir, ...from.flatMap((name) => ["--from", join(root, name)])]);
  const notes = result.code === 0 ? result.json : {};
  const command = (name) => bakeoff(["--json", "--store", join(root, "store"), name, suite]);
  return {
    code: result.code,
    stderr: result.stderr,
    root,
    dir,
    ready: notes.ready,
    chosen: notes.chosen?.join("\n"),
    lost: notes.lost?.join("\n"),
    todo: notes.todo?.join("\n"),
    load: () => loadSuite(suite),
    plan: () => command("plan"),
    run: () => command("run"),
    /** All that was printed or written. */
    everything: () =>
      readdirSync(dir, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => readFileSync(join(entry.parentPath, entry.name), "utf8"))
        .concat(result.stdout, result.stderr)
        .join("\n"),
  };
}

/** What the incumbent would be sent for each case. */
export const sent = ({ settings, cases }, variant = 0) =>
  cases.map((placed) => conversation(settings, settings.entries[0], placed.whole(), variant));

/** Whether each case passes the output in its place. */
export function verdicts({ settings, cases }, outputs) {
  return Promise.all(
    cases.map(async (placed, at) => {
      const each = placed.whole();
      const subject = { case: each, output: outputs[at], answerSet: [], toolCalls: [], latencyMs: 1, costUsd: 0 };
      const grades = await Promise.all(
        [...settings.graders, ...(each.graders ?? [])].map((one) => grade(one, subject)),
      );
      return grades.every((result) => result.grade.pass);
    }),
  );
}
