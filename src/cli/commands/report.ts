import { z } from "zod";
import { readRun } from "../../app/runs.ts";
import { defineCommand } from "../command.ts";
import { conclude, REQUIRE_OPTION, Requirements } from "../conclude.ts";

export default defineCommand({
  arguments: "<run>",
  summary: "print a run's report",
  options: REQUIRE_OPTION,
  examples: ["bakeoff report pr-481", "bakeoff report pr-481 --json"],
  input: z.object({ run: z.string(), require: Requirements }),
  async run({ run, require }, session) {
    const { store } = await session.backend();
    return conclude(session, await readRun(store, run), require);
  },
});
