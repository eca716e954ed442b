import { z } from "zod";
import { forecastSuite } from "../../app/forecast.ts";
import { renderForecast } from "../../report/forecast-text.ts";
import { defineCommand } from "../command.ts";

export default defineCommand({
  arguments: "<suite>",
  summary: "check a suite, and show its fingerprint, calls, cost and the gap it can detect",
  examples: ["bakeoff plan suite.yaml"],
  input: z.object({ suite: z.string() }),
  async run({ suite: file }, session) {
    const expected = await forecastSuite((await session.backend()).store, file);
    session.print(expected, () => renderForecast(expected, session.width));
  },
});
