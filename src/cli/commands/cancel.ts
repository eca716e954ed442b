import { z } from "zod";
import { cancelRun, readRun } from "../../app/runs.ts";
import { InputError } from "../../core/errors.ts";
import { defineCommand } from "../command.ts";
import { progressDisplay } from "../progress.ts";

export default defineCommand({
  arguments: "<run>",
  summary: "stop a run, keeping the replies in flight",
  examples: ["bakeoff cancel pr-481"],
  input: z.object({ run: z.string() }),
  async run({ run }, session) {
    const { store, runner } = await session.backend();
    await cancelRun(store, runner, run, progressDisplay(session).awaitsHolder);
    const { status, halt } = await readRun(store, run);
    if (status === "failed") throw new InputError(`The batches of run ${run} go on. ${halt?.message}`);
    session.print(
      { run, cancelled: true },
      () =>
        `Run ${run} stops once its replies in flight are stored. \`bakeoff resume ${run}${session.backendFlags}\` takes it up again.`,
    );
  },
});
