import type { z } from "zod";
import type { Services } from "../pipeline/services.ts";
import type { Attempt } from "../pipeline/state.ts";
import type { Credentials } from "../providers/client.ts";
import { clientConfig } from "./client-config.ts";
import { Deployment } from "./deployment.ts";
import { structuredLog } from "./metrics.ts";
import { awsServices } from "./services.ts";

export type Handler<Result> = (event: unknown, context: { getRemainingTimeInMillis(): number }) => Promise<Result>;

/** Gives `handle` the deployment's services, whose every log line names the run that the event is about. */
export function lambda<Result>(
  env: Credentials,
  handle: (services: Services, event: unknown) => Promise<Result>,
  runOf: (event: unknown) => string | undefined = () => undefined,
): Handler<Result> {
  const deployment = Deployment.parse(env);
  const open = awsServices(clientConfig(env), deployment);
  const write = structuredLog(deployment.BAKEOFF_STACK, (line) => process.stdout.write(line));
  return async (event, context) => {
    const run = runOf(event);
    const log: Services["log"] = (name, facts) => write(name, { ...(run && { run }), ...facts });
    try {
      return await handle(open({ log, deadline: Date.now() + context.getRemainingTimeInMillis() }), event);
    } catch (error) {
      // Lambda logs the error itself, but not which run it was.
      log("invocation-failed", { error: (error as Error).name });
      throw error;
    }
  };
}

/** A task of the state machine. */
export const task = <State extends Attempt>(
  env: Credentials,
  schema: z.ZodType<State>,
  step: (services: Services, state: State) => Promise<State>,
): Handler<State> =>
  lambda(
    env,
    (services, event) => step(services, schema.parse(event)),
    (event) => schema.parse(event).run,
  );
