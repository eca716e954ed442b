import { AccessLogFormat } from "aws-cdk-lib/aws-apigateway";
import { HttpApi, HttpMethod, LogGroupLogDestination } from "aws-cdk-lib/aws-apigatewayv2";
import { HttpIamAuthorizer } from "aws-cdk-lib/aws-apigatewayv2-authorizers";
import { HttpLambdaIntegration } from "aws-cdk-lib/aws-apigatewayv2-integrations";
import { Construct } from "constructs";
import { ROUTES } from "../src/api/contract.ts";
import { newHandler, newLogGroup } from "./handler.ts";
import type { Resources } from "./statements.ts";

const ACCESS_LOG = {
  requestId: "$context.requestId",
  time: "$context.requestTime",
  caller: "$context.identity.userArn",
  method: "$context.httpMethod",
  path: "$context.path",
  status: "$context.status",
};

export class Api extends Construct {
  readonly api: HttpApi;

  constructor(scope: Construct, id: string, resources: Resources) {
    super(scope, id);
    this.api = new HttpApi(this, "Bakeoff", { defaultAuthorizer: new HttpIamAuthorizer(), createDefaultStage: false });
    this.api.addStage("Stage", {
      stageName: "$default",
      autoDeploy: true,
      accessLogSettings: {
        destination: new LogGroupLogDestination(newLogGroup(this)),
        format: AccessLogFormat.custom(JSON.stringify(ACCESS_LOG)),
      },
    });
    const integration = new HttpLambdaIntegration("Handler", newHandler(this, "api", resources));
    for (const { method, path } of Object.values(ROUTES)) {
      this.api.addRoutes({ path, methods: [HttpMethod[method]], integration });
    }
  }
}
