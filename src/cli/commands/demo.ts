import { z } from "zod";
import { launch } from "../../app/launch.ts";
import { newRunId } from "../../app/runs.ts";
import { openSuite } from "../../app/suites.ts";
import { InputError } from "../../core/errors.ts";
import { packageFile } from "../../files/package-file.ts";
import { exampleModels } from "../../simulator/examples.ts";
import { startSimulator } from "../../simulator/server.ts";
import { defineCommand } from "../command.ts";
import { conclude } from "../conclude.ts";
import { progressDisplay } from "../progress.ts";

export default defineCommand({
  arguments: "",
  summary: "run the example suite on simulated models, with no key and no account",
  examples: ["bakeoff demo"],
  input: z.object({}),
  async run(_, outer) {
    if (outer.aws) throw new InputError("The demo's simulated models run on this machine. Leave out --aws.");
    const simulator = await startSimulator({ models: await exampleModels() });
    try {
      // Only the simulator's addresses and keys are in reach, whatever the environment holds.
      const session = outer.withEnv(simulator.env);
      const frozen = await openSuite(packageFile("suites/claims-triage/suite.yaml"));
      session.note("The demo's models are simulated here. Nothing is sent out, or billed.");
      const run = await launch(await session.backend(), frozen, { id: newRunId("demo") }, progressDisplay(session));
      return await conclude(session, run);
    } finally {
      await simulator.close();
    }
  },
});
