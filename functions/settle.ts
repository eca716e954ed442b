import { readStatusEvent } from "../src/aws/execution.ts";
import { lambda } from "../src/aws/lambda.ts";
import { recordFailure } from "../src/pipeline/steps/record-failure.ts";

export const handler = lambda(
  process.env,
  async (services, event) => {
    const ended = readStatusEvent(event);
    if (ended) await recordFailure(services, ended.attempt, ended.cause);
  },
  (event) => readStatusEvent(event)?.attempt.run,
);
