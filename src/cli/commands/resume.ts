import { z } from "zod";
import { resume } from "../../app/launch.ts";
import { defineCommand } from "../command.ts";
import { conclude, REQUIRE_OPTION, Requirements } from "../conclude.ts";
import { progressDisplay } from "../progress.ts";

const Budget = z.coerce.number("Give an amount in USD, such as 25").positive();

export default defineCommand({
  arguments: "<run>",
  summary: "finish a run from its frozen suite, retrying provider and judge errors",
  options: { "--budget <usd>": "a new cap on the whole run", ...REQUIRE_OPTION },
  examples: ["bakeoff resume pr-481", "bakeoff resume pr-481 --budget 40"],
  input: z.object({ run: z.string(), budget: Budget.optional(), require: Requirements }),
  async run({ run, budget, require }, session) {
    return conclude(session, await resume(await session.backend(), run, budget, progressDisplay(session)), require);
  },
});
