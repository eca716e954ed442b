import { z } from "zod";
import { cancelRun } from "../../app/runs.ts";
import { defineCommand } from "../command.ts";

export default defineCommand({
  arguments: "<run>",
  summary: "stop a run, keeping the replies in flight",
  examples: ["bakeoff cancel pr-481"],
  input: z.object({ run: z.string() }),
  async run({ run }, session) {
    const { store, runner } = await session.backend();
    await cancelRun(store, runner, run);
    session.print(
      { run, cancelled: true },
      () =>
        `Run ${run} stops once its replies in flight are stored. \`bakeoff resume ${run}${session.backendFlags}\` takes it up again.`,
    );
  },
});
