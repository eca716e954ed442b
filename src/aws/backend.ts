import { CloudFormationClient, DescribeStacksCommand, type Output } from "@aws-sdk/client-cloudformation";
import { InputError, messageOf } from "../core/errors.ts";
import type { Runner, Services } from "../pipeline/services.ts";
import type { Credentials } from "../providers/client.ts";
import { type ClientConfig, clientConfig } from "./client-config.ts";
import { DEPLOYMENT_OUTPUT, WithWorkflow } from "./deployment.ts";
import { isNamed, setUpError } from "./failures.ts";
import { stepFunctionsRunner } from "./runner.ts";
import { awsServices } from "./services.ts";

async function readOutputs(config: ClientConfig, StackName: string): Promise<Output[]> {
  // Few attempts, so that a wrong address or no network is reported at once.
  const client = new CloudFormationClient({ ...config, maxAttempts: 3 });
  try {
    return (await client.send(new DescribeStacksCommand({ StackName }))).Stacks?.[0]?.Outputs ?? [];
  } catch (error) {
    if (!isNamed(error, "ValidationError") || !messageOf(error).includes("does not exist")) {
      throw setUpError(error, `look up the stack ${StackName}`);
    }
    throw new InputError(
      `There is no stack named ${StackName} in ${await client.config.region()}. ` +
        "Deploy it with `npm run deploy`, or choose another with --stack or AWS_REGION.",
    );
  }
}

export async function awsBackend(stackName: string, env: Credentials): Promise<{ services: Services; runner: Runner }> {
  // The SDK's notice about its future releases is nothing that a user of this package's locked ones can act on.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";
  const config = clientConfig(env);
  const outputs = await readOutputs(config, stackName);
  const [output, another] = outputs.filter(({ Description }) => Description === DEPLOYMENT_OUTPUT);
  if (another) throw new InputError(`The stack ${stackName} holds more than one Bakeoff. Give each its own stack.`);
  if (!output?.OutputValue) {
    throw new InputError(
      `The stack ${stackName} holds no Bakeoff, or is still being created. Choose another with --stack.`,
    );
  }
  const deployment = WithWorkflow.parse(JSON.parse(output.OutputValue));
  return {
    services: awsServices(config, deployment)({ log() {}, deadline: Infinity }),
    runner: stepFunctionsRunner(config, deployment.BAKEOFF_STATE_MACHINE),
  };
}
