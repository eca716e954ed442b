import { z } from "zod";
import { launch } from "../../app/launch.ts";
import { openSuite } from "../../app/suites.ts";
import { RunId } from "../../core/ids.ts";
import { defineCommand } from "../command.ts";
import { conclude, GATE_OPTIONS, Gate } from "../conclude.ts";
import { progressDisplay } from "../progress.ts";

export default defineCommand({
  arguments: "<suite>",
  summary: "run a suite and print the decision",
  options: {
    "--id <run>": "name the run; the same suite under the same id resumes it",
    ...GATE_OPTIONS,
    "--batch": "use the vendors' Batch APIs: half the price, up to a day's wait, no latency",
  },
  examples: [
    "bakeoff run suite.yaml",
    "bakeoff run suite.yaml --id pr-481 --require switch",
    "bakeoff run suite.yaml --require no-worse --against main --junit results.xml",
  ],
  input: z.object({
    suite: z.string(),
    id: RunId.optional(),
    ...Gate.shape,
    batch: z.boolean().default(false),
  }),
  async run({ suite, id, batch, ...gate }, session) {
    const frozen = await openSuite(suite);
    const run = await launch(
      await session.backend(),
      frozen,
      { id, batch, against: gate.against, findsWorse: gate.require.includes("no-worse") },
      progressDisplay(session),
    );
    return conclude(session, run, gate);
  },
});
