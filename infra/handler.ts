import { Duration, RemovalPolicy, Stack, Validations } from "aws-cdk-lib";
import { Role, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import { Architecture, Code, Function as Lambda, Runtime } from "aws-cdk-lib/aws-lambda";
import { LogGroup, RetentionDays } from "aws-cdk-lib/aws-logs";
import { Construct } from "constructs";
import type { WithWorkflow } from "../src/aws/deployment.ts";
import { packageFile } from "../src/files/package-file.ts";
import { ACCESS, type Access } from "./access.ts";
import { acknowledgeWildcards, type Resources, statementsFor } from "./statements.ts";

/** Memory buys CPU and is billed while a function waits. A new account may go no higher than 3,008 MB. */
const SIZES = {
  plan: { memorySize: 512, seconds: 120 },
  preflight: { memorySize: 1024, seconds: 900 },
  // Mostly waits for models, so its memory is the largest part of the bill that can be chosen.
  work: { memorySize: 1024, seconds: 900 },
  // Reads every verdict and computes on one core, which comes whole at about 1,800 MB.
  aggregate: { memorySize: 2048, seconds: 900 },
  // Up to 50 recipients, at one a second.
  notify: { memorySize: 512, seconds: 300 },
  settle: { memorySize: 512, seconds: 300 },
  watch: { memorySize: 512, seconds: 900 },
  // API Gateway gives up at 30 seconds.
  api: { memorySize: 1024, seconds: 29 },
};

export const newLogGroup = (scope: Construct): LogGroup =>
  new LogGroup(scope, "Logs", { retention: RetentionDays.THREE_MONTHS, removalPolicy: RemovalPolicy.DESTROY });

export function variablesOf({
  bucket,
  table,
  secret,
  sender,
  maxLanes,
  stateMachine,
}: Resources): Record<string, string> {
  return {
    BAKEOFF_STACK: Stack.of(bucket).stackName,
    BAKEOFF_BUCKET: bucket.bucketName,
    BAKEOFF_TABLE: table.tableName,
    // A secret imported by name has no whole ARN, and a part of one can be ambiguous.
    BAKEOFF_SECRET: secret.secretFullArn ?? secret.secretName,
    BAKEOFF_MAX_LANES: String(maxLanes),
    ...(sender && { BAKEOFF_SENDER: sender }),
    ...(stateMachine && { BAKEOFF_STATE_MACHINE: stateMachine.stateMachineArn }),
  } satisfies Partial<Record<keyof WithWorkflow, string>>;
}

/** The Lambda for `functions/NAME.ts`, with a role and a log group of its own. */
export function newHandler(parent: Construct, name: keyof typeof SIZES, resources: Resources): Lambda {
  const scope = new Construct(parent, name);
  const access: Access = ACCESS[name];
  const logGroup = newLogGroup(scope);
  const role = acknowledgeWildcards(
    new Role(scope, "Role", { assumedBy: new ServicePrincipal("lambda.amazonaws.com") }),
  );
  logGroup.grantWrite(role);
  for (const statement of statementsFor(access, resources)) role.addToPolicy(statement);
  if (access.keys) resources.secret.grantRead(role);
  Validations.of(scope).acknowledge({
    id: "AwsSolutions-L1",
    reason: "Node 24 is the newest version that the tests run on, and Lambda supports it.",
  });
  return new Lambda(scope, "Function", {
    description: `bakeoff ${name}`,
    runtime: Runtime.NODEJS_24_X,
    architecture: Architecture.ARM_64,
    code: Code.fromAsset(packageFile(`dist/functions/${name}`)),
    handler: "index.handler",
    memorySize: SIZES[name].memorySize,
    timeout: Duration.seconds(SIZES[name].seconds),
    environment: variablesOf(resources),
    role,
    logGroup,
  });
}
