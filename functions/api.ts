import { respond } from "../src/api/respond.ts";
import { clientConfig } from "../src/aws/client-config.ts";
import { WithWorkflow } from "../src/aws/deployment.ts";
import { lambda } from "../src/aws/lambda.ts";
import { stepFunctionsRunner } from "../src/aws/runner.ts";

const runner = stepFunctionsRunner(clientConfig(process.env), WithWorkflow.parse(process.env).BAKEOFF_STATE_MACHINE);

export const handler = lambda(process.env, (services, event) => respond({ ...services, runner }, event));
