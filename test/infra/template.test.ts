import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import validateDefinition from "asl-validator";
import { Duration, Stack, Validations } from "aws-cdk-lib";
import { Secret } from "aws-cdk-lib/aws-secretsmanager";
import { AwsSolutionsChecks } from "cdk-nag";
import { afterAll, expect, test } from "vitest";
import { Bakeoff } from "../../infra/index.ts";
import { bakeoffStack } from "../../infra/stack.ts";
import { ROUTES } from "../../src/api/contract.ts";
import { DEPLOYMENT_OUTPUT } from "../../src/aws/deployment.ts";
import { newApp, resourcesOf, synthesise } from "./synthesise.ts";

const outdir = mkdtempSync(join(tmpdir(), "bakeoff-synth-"));
afterAll(() => rmSync(outdir, { recursive: true }));

const template = synthesise(outdir);
const propertiesOf = (type, of = template) => resourcesOf(of, type).map(([, { Properties }]) => Properties);
const statementsOf = (of) =>
  ["AWS::IAM::Policy", "AWS::IAM::ManagedPolicy"]
    .flatMap((type) => propertiesOf(type, of))
    .flatMap(({ PolicyDocument }) => PolicyDocument.Statement);

function definitionOf(of) {
  const [, parts] = propertiesOf("AWS::StepFunctions::StateMachine", of)[0].DefinitionString["Fn::Join"];
  const arn = "arn:aws:lambda:us-east-1:123456789012:function:step";
  return JSON.parse(parts.map((part) => (typeof part === "string" ? part : arn)).join(""));
}

function nagFindings(more = () => {}) {
  const app = newApp(outdir, { sender: "bakeoff@example.com", alarmEmail: "oncall@example.com" });
  more(bakeoffStack(app));
  const checks = new AwsSolutionsChecks(app);
  Validations.of(app).addPlugins(checks);
  return checks.validateScope(app).violations.map(({ ruleName }) => ruleName);
}

test("cdk-nag finds nothing, and no suppression reaches the rest of the stack", () => {
  expect(nagFindings()).toEqual([]);
  expect(nagFindings((stack) => new Secret(stack, "Unrotated"))).toEqual(["AwsSolutions-SMG4"]);
});

test("the deployed definition is valid, with every function filled in", () => {
  const definition = definitionOf(template);
  expect(validateDefinition(definition).errors).toEqual([]);
  expect(JSON.stringify(definition)).not.toContain("${");
});

test("by default the lanes leave room in an account with ten concurrent Lambdas", () => {
  expect(definitionOf(template).States.Lanes.MaxConcurrency).toBe(8);
  for (const lambda of propertiesOf("AWS::Lambda::Function")) {
    expect(lambda.Environment.Variables.BAKEOFF_MAX_LANES).toBe("8");
    expect(lambda.ReservedConcurrentExecutions).toBeUndefined();
    expect(lambda.MemorySize).toBeLessThanOrEqual(3008);
  }
});

test("storage is private, encrypted, TLS-only, recoverable and retained", () => {
  const [bucket] = propertiesOf("AWS::S3::Bucket");
  expect(Object.values(bucket.PublicAccessBlockConfiguration)).toEqual([true, true, true, true]);
  expect(bucket.BucketEncryption).toBeDefined();
  expect(propertiesOf("AWS::S3::BucketPolicy")[0].PolicyDocument.Statement).toMatchObject([
    { Effect: "Deny", Condition: { Bool: { "aws:SecureTransport": "false" } } },
  ]);
  expect(propertiesOf("AWS::DynamoDB::Table")[0].PointInTimeRecoverySpecification.PointInTimeRecoveryEnabled).toBe(
    true,
  );
  for (const type of ["AWS::S3::Bucket", "AWS::DynamoDB::Table", "AWS::SecretsManager::Secret"]) {
    expect(resourcesOf(template, type)[0][1].DeletionPolicy).toMatch(/^Retain/);
  }
});

test("every route needs IAM", () => {
  expect(propertiesOf("AWS::ApiGatewayV2::Route").map((route) => [route.RouteKey, route.AuthorizationType])).toEqual(
    Object.values(ROUTES).map(({ method, path }) => [`${method} ${path}`, "AWS_IAM"]),
  );
});

test("only the operator may delete, and nobody may use a wildcard action or, with no sender, send mail", () => {
  const statements = statementsOf(template);
  expect(statements.flatMap(({ Action }) => Action).filter((action) => /\*|^ses:/.test(action))).toEqual([]);
  const deleters = Object.entries(template.Resources).filter(([, resource]) =>
    /"(s3|dynamodb):Delete/.test(JSON.stringify(resource)),
  );
  expect(deleters.map(([id]) => id)).toEqual([expect.stringContaining("Operator")]);
  expect(statements.flatMap(({ Resource }) => Resource)).not.toContain("*");
});

test("every alarm notifies the topic and names its entry in the runbook", () => {
  const entries = propertiesOf("AWS::CloudWatch::Alarm").map(({ AlarmDescription, AlarmActions }) => {
    expect(AlarmActions).toHaveLength(1);
    return /See "(\w+)"/.exec(AlarmDescription)[1];
  });
  expect(entries).toEqual(expect.arrayContaining(["RunFailed", "MailFailed", "WatcherSilent"]));
  const runbook = readFileSync("docs/runbook.md", "utf8");
  for (const entry of entries) expect(runbook).toContain(`## ${entry}\n`);
});

test("the construct fits in another stack, with that stack's secret and settings", () => {
  const app = newApp(outdir);
  const stack = new Stack(app, "Platform");
  const secret = Secret.fromSecretNameV2(stack, "Keys", "llm-keys");
  new Bakeoff(stack, "Evals", { secret, maxLanes: 100, watchEvery: Duration.hours(1) });
  const theirs = app.synth().getStackByName("Platform").template;
  expect(Object.values(theirs.Outputs).map(({ Description }) => Description)).toEqual([DEPLOYMENT_OUTPUT]);
  expect(resourcesOf(theirs, "AWS::SecretsManager::Secret")).toEqual([]);
  expect(definitionOf(theirs).States.Lanes.MaxConcurrency).toBe(100);
  expect(propertiesOf("AWS::Scheduler::Schedule", theirs)[0].ScheduleExpression).toBe("rate(1 hour)");
  expect(propertiesOf("AWS::Lambda::Function", theirs)[0].Environment.Variables).toMatchObject({
    BAKEOFF_SECRET: "llm-keys",
    BAKEOFF_MAX_LANES: "100",
  });
});

test.each([
  [{ maxLanes: "0" }, "maxLanes must be a whole number from 1"],
  [{ watchEveryHours: "0.5" }, "watchEvery must be a whole number"],
  [{ sender: "nobody" }, "sender"],
])("the setting %o is refused", (context, message) => {
  expect(() => bakeoffStack(newApp(outdir, context))).toThrow(message);
});
