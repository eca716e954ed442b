import { z } from "zod";
import { audit, tagged } from "../../features/migrate/audit.ts";
import { renderAudit } from "../../features/migrate/audit-text.ts";
import { writeSuiteEdits } from "../../features/migrate/user-files.ts";
import { loadSuite } from "../../suite/load/load.ts";
import { list, plural } from "../../text/format.ts";
import { defineCommand } from "../command.ts";

export default defineCommand({
  arguments: "<suite>",
  summary: "show how much of a suite is built around its incumbent; calls no model",
  options: { "--write": "write the suggested kinds into the case files, and change nothing else" },
  examples: ["bakeoff audit suite.yaml", "bakeoff audit suite.yaml --write"],
  input: z.object({ suite: z.string(), write: z.boolean().default(false) }),
  async run({ suite: file, write }, session) {
    const suite = await loadSuite(file);
    const found = await audit(suite);
    const edits = write ? await tagged(suite, found) : [];
    await writeSuiteEdits(file, edits);

    const written = edits.map(({ path }) => path);
    const { length } = found.suggestions;
    const last = write
      ? `Tagged ${plural(length, "case")} in ${list(written)}.`
      : "Add --write to tag these cases, or --json to see every suggestion.";
    session.print({ ...found, written }, () =>
      [renderAudit(found, session.width), ...(length > 0 ? [last] : [])].join("\n\n"),
    );
  },
});
