import { statSync } from "node:fs";
import { z } from "zod";
import { init } from "../../features/import/init.ts";
import { shellWord } from "../../text/shell.ts";
import { defineCommand } from "../command.ts";

/** `--from` takes every word after it, even DIR. Only logs come several at a time. */
const endsWithFolder = (from: string[]): boolean => {
  const last = from.at(-1) ?? "";
  return from.length > 1 && !/\.(json|eval)$/i.test(last) && !statSync(last, { throwIfNoEntry: false })?.isFile();
};

export default defineCommand({
  arguments: "[dir]",
  summary: "write a starter suite, or convert another tool's",
  options: { "--from <files...>": "a case file, a promptfoo config or results file, or Inspect logs" },
  examples: [
    "bakeoff init my-suite",
    "bakeoff init my-suite --from promptfooconfig.yaml",
    "bakeoff init my-suite --from logs/current.eval logs/candidate.eval",
  ],
  input: z.object({ dir: z.string().min(1).optional(), from: z.array(z.string().min(1)).default([]) }),
  async run({ dir, from }, { print, backendFlags }) {
    const folder = dir ?? (endsWithFolder(from) ? from.pop() : undefined) ?? ".";
    const { suite, files, variables, notes } = await init(folder, from);
    const [chosen, lost, todo] = [notes.list("chosen"), notes.list("lost"), notes.list("todo")];
    const next = [
      `${todo.length ? "After that," : "Next,"} say in ${suite} what you will do with the result, and run:`,
      `  bakeoff plan ${shellWord(suite)}`,
      `  bakeoff run ${shellWord(suite)}${backendFlags}`,
      variables.length ? `The run needs ${variables.join(", ")}.` : "The run calls no model and costs nothing.",
    ];
    print({ suite, files, ready: !todo.length, chosen, lost, todo, variables }, () =>
      [`Wrote ${files.join(", ")}.`, ...notes.paragraphs("chosen", "lost", "todo"), next.join("\n")].join("\n\n"),
    );
    return undefined;
  },
});
