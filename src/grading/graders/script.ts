import { z } from "zod";
import { foldName } from "../../core/fields.ts";
import { quoted } from "../../text/abridge.ts";
import { variablesOf } from "../../text/template.ts";
import { COMMON_KEYS, defineGrader } from "../definition.ts";

export const script = defineGrader({
  schema: z.strictObject({
    type: z.literal("script"),
    ...COMMON_KEYS,
    file: z.string().min(1).optional().describe("A JavaScript module whose default export grades."),
    source: z.string().optional().describe("The module's text. Loading a suite fills it from `file`."),
  }),
  errorType: "script",
  readsVariable: ({ source = "" }, name) => source.includes("vars") && foldName(source).includes(foldName(name)),
  toolCalls: ({ source = "" }) => (source.includes("toolCalls") ? "read" : undefined),
  // A script counts by its text, not by where it is kept.
  portable: (grader) => ({ ...grader, file: undefined }),

  async prepare(grader, { readFile }) {
    const { file } = grader;
    if ((file === undefined) === (grader.source === undefined))
      return ["A `script` grader needs either `file` or `source`."];
    if (file !== undefined) grader.source = await readFile(file);
    const mistake = grader.source !== undefined && (await import("../check-script.ts")).scriptMistake(grader.source);
    return mistake ? [`The script ${file ? `${quoted(file)} ` : ""}${mistake}`] : [];
  },

  async grade({ source = "" }, answer, { case: testCase, toolCalls }) {
    const input = { output: answer.text, expected: testCase.expected, vars: variablesOf(testCase), toolCalls };
    return (await import("../sandbox.ts")).runScript(source, input);
  },
});
