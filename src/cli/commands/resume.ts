import { z } from "zod";
import { resume } from "../../app/launch.ts";
import { defineCommand } from "../command.ts";
import { conclude, GATE_OPTIONS, Gate } from "../conclude.ts";
import { progressDisplay } from "../progress.ts";

const Budget = z.coerce.number("Give an amount in USD, such as 25").positive();

export default defineCommand({
  arguments: "<run>",
  summary: "finish a run from its frozen suite, retrying provider and judge errors",
  options: { "--budget <usd>": "a new cap on the whole run", ...GATE_OPTIONS },
  examples: ["bakeoff resume pr-481", "bakeoff resume pr-481 --budget 40"],
  input: z.object({ run: z.string(), budget: Budget.optional(), ...Gate.shape }),
  async run({ run, budget, ...gate }, session) {
    return conclude(
      session,
      await resume(await session.backend(), run, { budgetUsd: budget }, progressDisplay(session)),
      gate,
    );
  },
});
