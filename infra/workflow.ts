import { readFileSync } from "node:fs";
import { Validations } from "aws-cdk-lib";
import { Rule } from "aws-cdk-lib/aws-events";
import { LambdaFunction } from "aws-cdk-lib/aws-events-targets";
import { Policy, PolicyStatement } from "aws-cdk-lib/aws-iam";
import type { IFunction } from "aws-cdk-lib/aws-lambda";
import { DefinitionBody, StateMachine } from "aws-cdk-lib/aws-stepfunctions";
import { Construct } from "constructs";
import { packageFile } from "../src/files/package-file.ts";
import { newHandler } from "./handler.ts";
import { acknowledgeWildcards, executionsOf, type Resources } from "./statements.ts";

const STEPS = ["plan", "preflight", "work", "aggregate", "notify"] as const;

/** The state machine, its steps, and the function that settles an execution that did not succeed. */
export class Workflow extends Construct {
  readonly stateMachine: StateMachine;
  readonly settle: IFunction;

  constructor(scope: Construct, id: string, resources: Resources) {
    super(scope, id);
    const steps = new Map(STEPS.map((name) => [`\${${name}}`, newHandler(this, name, resources)]));
    const definition = JSON.parse(readFileSync(packageFile("statemachines/bakeoff.asl.json"), "utf8"), (key, value) =>
      key === "MaxConcurrency" ? resources.maxLanes : (steps.get(value)?.functionArn ?? value),
    );
    const machine = acknowledgeWildcards(
      new StateMachine(this, "Machine", { definitionBody: DefinitionBody.fromString(JSON.stringify(definition)) }),
    );
    for (const step of steps.values()) step.grantInvoke(machine);
    Validations.of(machine).acknowledge(
      { id: "AwsSolutions-SF1", reason: "A Standard workflow keeps its full history for 90 days, and each step logs." },
      { id: "AwsSolutions-SF2", reason: "X-Ray does not follow a Distributed Map into its children." },
    );

    // Apart from the role's own policy, which the machine depends on and which therefore cannot name it.
    acknowledgeWildcards(
      new Policy(this, "StartLanes", {
        roles: [machine.role],
        statements: [
          new PolicyStatement({ actions: ["states:StartExecution"], resources: [machine.stateMachineArn] }),
          new PolicyStatement({
            actions: ["states:DescribeExecution", "states:StopExecution"],
            resources: [executionsOf(machine, ":*"), executionsOf(machine, "/*")],
          }),
        ],
      }),
    );

    // A Catch in the definition would miss time-outs, aborts and runtime errors.
    this.settle = newHandler(this, "settle", resources);
    new Rule(this, "Unsuccessful", {
      eventPattern: {
        source: ["aws.states"],
        detailType: ["Step Functions Execution Status Change"],
        detail: { stateMachineArn: [machine.stateMachineArn], status: ["FAILED", "TIMED_OUT", "ABORTED"] },
      },
      targets: [new LambdaFunction(this.settle)],
    });
    this.stateMachine = machine;
  }
}
