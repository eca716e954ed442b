import { clientConfig } from "../src/aws/client-config.ts";
import { WithWorkflow } from "../src/aws/deployment.ts";
import { lambda } from "../src/aws/lambda.ts";
import { stepFunctionsRunner } from "../src/aws/runner.ts";
import { watch } from "../src/features/watch/watch.ts";

const runner = stepFunctionsRunner(clientConfig(process.env), WithWorkflow.parse(process.env).BAKEOFF_STATE_MACHINE);

export const handler = lambda(process.env, async (services) => {
  const { events } = await watch(services, runner, new Date());
  for (const { run = null, ...event } of events) services.log("watch-event", { run, ...event });
  services.log("watch-ended", { errors: events.filter(({ kind }) => kind === "error").length });
});
