import { z } from "zod";
import { diagnose } from "../../features/diagnose/diagnose.ts";
import { renderDiagnosis } from "../../features/diagnose/text.ts";
import { defineCommand } from "../command.ts";

export default defineCommand({
  arguments: "<run>",
  summary: "look for a harness fault behind a run's scores, and name the likeliest cause",
  options: { "--against <run>": "the earlier run to compare with (default: the suite's last)" },
  examples: ["bakeoff diagnose pr-481", "bakeoff diagnose pr-481 --against pr-460"],
  input: z.object({ run: z.string(), against: z.string().optional() }),
  async run({ run, against }, session) {
    const diagnosis = await diagnose((await session.backend()).store, run, against);
    session.print(diagnosis, () => renderDiagnosis(diagnosis, session.width));
  },
});
