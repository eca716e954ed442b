import { open, rm, writeFile } from "node:fs/promises";
import { extname } from "node:path";
import { z } from "zod";
import { exportRun } from "../../app/cases.ts";
import { InputError } from "../../core/errors.ts";
import { RunId } from "../../core/ids.ts";
import { FORMATS } from "../../report/export.ts";
import { defineCommand } from "../command.ts";

/** Never replaces a file, and leaves no half-written one to be taken for the whole run. */
async function writeNew(path: string, pieces: AsyncIterable<string>): Promise<void> {
  const file = await open(path, "wx").catch((error: NodeJS.ErrnoException) => {
    const cause = error.code === "EEXIST" ? "it exists already" : error.message;
    throw new InputError(`Cannot write ${path}: ${cause}. Give --out another path.`);
  });
  try {
    await writeFile(file, pieces);
  } catch (error) {
    await rm(path);
    throw error;
  } finally {
    await file.close();
  }
}

const FORMAT_OF = new Map<string, (typeof FORMATS)[number]>([
  [".csv", "csv"],
  [".jsonl", "jsonl"],
  [".ndjson", "jsonl"],
]);

export default defineCommand({
  arguments: "<run>",
  summary: "write every verdict as CSV or JSONL",
  options: {
    "--format <format>": "csv or jsonl (default: jsonl for a .jsonl file, else csv)",
    "--out <file>": "a new file to write, in place of standard output",
  },
  examples: ["bakeoff export my-run --out verdicts.csv", "bakeoff export my-run --format jsonl"],
  input: z.object({ run: RunId, format: z.enum(FORMATS).optional(), out: z.string().min(1).optional() }),
  async run({ run, out, format: asked }, session) {
    const extension = extname(out ?? "").toLowerCase();
    const format = asked ?? FORMAT_OF.get(extension) ?? "csv";
    if (!["", ".txt"].includes(extension) && FORMAT_OF.get(extension) !== format) {
      const name = asked ? `.${asked}` : ".csv, which spreadsheets open, or .jsonl";
      throw new InputError(
        `${out} would hold ${format.toUpperCase()}, which its name does not say. End it in ${name}.`,
      );
    }
    if (session.json && !out) {
      throw new InputError("An export is not one JSON document. Use --format jsonl in place of --json, or add --out.");
    }
    const { store } = await session.backend();
    const pieces = await exportRun(store, run, format);
    if (out) {
      await writeNew(out, pieces);
      session.print({ run, format, file: out }, () => `Wrote ${out}`);
    } else for await (const piece of pieces) session.terminal.stdout.write(piece);
  },
});
