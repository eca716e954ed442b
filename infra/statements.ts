import { ArnFormat, Stack, Validations } from "aws-cdk-lib";
import type { ITable } from "aws-cdk-lib/aws-dynamodb";
import { PolicyStatement } from "aws-cdk-lib/aws-iam";
import type { IBucket } from "aws-cdk-lib/aws-s3";
import type { ISecret } from "aws-cdk-lib/aws-secretsmanager";
import type { StateMachine } from "aws-cdk-lib/aws-stepfunctions";
import type { IConstruct } from "constructs";
import type { Access } from "./access.ts";

export interface Resources {
  bucket: IBucket;
  table: ITable;
  secret: ISecret;
  sender?: string;
  maxLanes: number;
  stateMachine?: StateMachine;
}

/** `suffix` is `:*` for runs, and `/*` for their lanes. */
export const executionsOf = (machine: StateMachine, suffix: string): string =>
  Stack.of(machine).formatArn({
    service: "states",
    resource: "execution",
    resourceName: `${machine.stateMachineName}${suffix}`,
    arnFormat: ArnFormat.COLON_RESOURCE_NAME,
  });

/** Access to the secret is granted by the secret itself, which knows of any key that encrypts it. */
export function statementsFor(access: Access, { bucket, table, sender, stateMachine }: Resources): PolicyStatement[] {
  const { get = [], put = [], remove = [], read = [], write = [], erase = [] } = access;
  const statements: PolicyStatement[] = [];
  const allow = (actions: string[], resources: string[], conditions?: Record<string, unknown>): void => {
    if (resources.length > 0) statements.push(new PolicyStatement({ actions, resources, conditions }));
  };
  const objects = (folders: string[]): string[] => folders.map((folder) => bucket.arnForObjects(`${folder}/*`));
  const allowItems = (actions: string[], patterns: string[]): void =>
    allow(actions, patterns.length > 0 ? [table.tableArn] : [], {
      "ForAllValues:StringLike": { "dynamodb:LeadingKeys": patterns },
    });

  allow(["s3:GetObject"], objects(get));
  allow(["s3:PutObject"], objects(put));
  // Without this, S3 answers "denied" where it means "no such key".
  if (get.length > 0) allow(["s3:ListBucket"], [bucket.bucketArn]);
  allow(["s3:DeleteObject", "s3:DeleteObjectVersion"], objects(remove));
  if (remove.length > 0) allow(["s3:ListBucketVersions"], [bucket.bucketArn]);
  allowItems(["dynamodb:GetItem", "dynamodb:Query"], [...new Set([...read, ...write, ...erase])]);
  allowItems(["dynamodb:PutItem"], write);
  allowItems(["dynamodb:DeleteItem"], erase);
  if (access.mail && sender) {
    // SES also checks the sender's domain, its default configuration set and, in the sandbox, each recipient.
    const any = (resource: string): string =>
      Stack.of(bucket).formatArn({ service: "ses", resource, resourceName: "*" });
    allow(["ses:SendEmail", "ses:SendRawEmail"], [any("identity"), any("configuration-set")], {
      StringEquals: { "ses:FromAddress": sender },
    });
  }
  if (access.startsRuns && stateMachine) {
    allow(["states:StartExecution"], [stateMachine.stateMachineArn]);
    allow(["states:DescribeExecution"], [executionsOf(stateMachine, ":*")]);
  }
  return statements;
}

export function acknowledgeWildcards<Holder extends IConstruct>(holder: Holder): Holder {
  Validations.of(holder).acknowledge({
    id: "AwsSolutions-IAM5",
    reason:
      "No action is a wildcard. Resources end in one only where the names come later: objects in one folder, " +
      "executions of one state machine, versions of one function, routes of one API, SES identities for one sender.",
  });
  return holder;
}
