import { z } from "zod";
import { type WatchEvent, watch } from "../../features/watch/watch.ts";
import { defineCommand, EXIT } from "../command.ts";

export default defineCommand({
  arguments: "",
  summary: "check the pushed suites' models once, and rerun those with a version bump",
  examples: ["bakeoff watch"],
  input: z.object({}),
  async run(_, session) {
    const { services, runner } = await session.backend();
    const { events } = await watch(services, runner, new Date());
    const line = ({ suite, kind, message, run }: WatchEvent): string =>
      `${suite}: ${kind === "error" ? "The check failed. " : ""}${message}${run ? ` See \`bakeoff report ${run}${session.backendFlags}\`.` : ""}`;
    const none = `No suite is watched. Give one \`watch\` settings, then \`bakeoff push SUITE${session.backendFlags}\`.`;
    session.print({ events }, () => events.map(line).join("\n") || none);
    return events.some(({ kind }) => kind === "error") ? EXIT.badInput : EXIT.decided;
  },
});
