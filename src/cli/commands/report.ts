import { z } from "zod";
import { readRun } from "../../app/runs.ts";
import { defineCommand } from "../command.ts";
import { conclude, GATE_OPTIONS, Gate } from "../conclude.ts";

export default defineCommand({
  arguments: "<run>",
  summary: "print a run's report",
  options: GATE_OPTIONS,
  examples: ["bakeoff report pr-481", "bakeoff report pr-481 --json"],
  input: z.object({ run: z.string(), ...Gate.shape }),
  async run({ run, ...gate }, session) {
    const { store } = await session.backend();
    return conclude(session, await readRun(store, run), gate);
  },
});
