import { z } from "zod";
import { ERROR_STATUS, ErrorBody, ROUTES, type Route, RunSummary } from "./contract.ts";

function schemaOf(schema: z.ZodType, io: "input" | "output"): z.core.JSONSchema.BaseSchema {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, {
    io,
    // Zod spells out the range of safe integers on every whole number.
    override({ jsonSchema }) {
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
  return rest;
}

const content = (schema: object): object => ({ "application/json": { schema } });
const component = (name: string): object => ({ $ref: `#/components/schemas/${name}` });

function parametersOf({ request }: Route): object[] {
  return (["path", "query", "header"] as const).flatMap((place) => {
    const { properties = {}, required = [] } = schemaOf(request.shape[place] ?? z.object({}), "input");
    return Object.entries(properties).map(([name, schema]) => ({
      name,
      in: place,
      required: required.includes(name),
      schema,
    }));
  });
}

function operationOf(operationId: string, route: Route): object {
  const { body } = route.request.shape;
  const errors = Object.entries(ERROR_STATUS).map(([code, status]) => `${status} ${code}`);
  return {
    operationId,
    summary: route.summary,
    parameters: parametersOf(route),
    requestBody: body && { required: !body.safeParse({}).success, content: content(schemaOf(body, "input")) },
    responses: {
      [route.status]: {
        description: route.status === 202 ? "Accepted" : "OK",
        content: content(route.response === RunSummary ? component("Run") : schemaOf(route.response, "output")),
      },
      403: { description: "Refused by API Gateway: no valid signature, or no right to this route" },
      default: { description: errors.join(", "), content: content(component("Error")) },
    },
  };
}

/** The contents of `docs/openapi.json`. */
export function openApiDocument(): object {
  const paths: Record<string, object> = {};
  for (const [name, route] of Object.entries<Route>(ROUTES)) {
    paths[route.path] = { ...paths[route.path], [route.method.toLowerCase()]: operationOf(name, route) };
  }
  return {
    openapi: "3.1.0",
    info: { title: "bakeoff", version: "1" },
    security: [{ sigv4: [] }],
    paths,
    components: {
      schemas: { Run: schemaOf(RunSummary, "output"), Error: schemaOf(ErrorBody, "output") },
      securitySchemes: {
        sigv4: { type: "apiKey", in: "header", name: "Authorization", "x-amazon-apigateway-authtype": "awsSigv4" },
      },
    },
  };
}
