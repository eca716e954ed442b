import { z } from "zod";
import { pushSuiteFile } from "../../app/suites.ts";
import { defineCommand } from "../command.ts";

export default defineCommand({
  arguments: "<suite>",
  summary: "freeze a suite and publish it under its name, for the API and the watcher",
  examples: ["bakeoff push suite.yaml --aws", "bakeoff push suite.yaml && bakeoff watch"],
  input: z.object({ suite: z.string() }),
  async run({ suite }, session) {
    const { name, fingerprint, watch } = await pushSuiteFile((await session.backend()).store, suite);
    const watching = watch ? "The watcher checks it from now on." : "It has no `watch` settings, so it is not watched.";
    session.print(
      { name, fingerprint, watched: Boolean(watch) },
      () => `Pushed "${name}", fingerprint ${fingerprint.slice(0, 12)}. ${watching}`,
    );
  },
});
