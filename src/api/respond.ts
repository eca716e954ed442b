import { z } from "zod";
import { locateReport } from "../app/runs.ts";
import { ConflictError, DamageError, InputError, messageOf, NotFoundError } from "../core/errors.ts";
import { ERROR_STATUS, type Operation, type RequestOf, ROUTES } from "./contract.ts";
import { type ApiServices, OPERATIONS } from "./operations.ts";

const texts = z.record(z.string(), z.string()).default({});

/** API Gateway's payload format 2.0, in which header names are in lower case. */
const Event = z.object({
  routeKey: z.string(),
  headers: texts,
  pathParameters: texts,
  queryStringParameters: texts,
  body: z.string().default(""),
  isBase64Encoded: z.boolean().default(false),
  requestContext: z.object({ requestId: z.string() }),
});
type Event = z.infer<typeof Event>;

export interface ApiResponse {
  statusCode: number;
  headers: Record<string, string>;
  body: string;
}

/** Lambda's limit is 6 MiB for the whole response, with its body escaped as a JSON string. */
const MAX_RESPONSE_BYTES = 6_000_000;

const json = (statusCode: number, value: unknown): ApiResponse => ({
  statusCode,
  headers: { "content-type": "application/json; charset=utf-8" },
  body: JSON.stringify(value),
});

const failure = (code: keyof typeof ERROR_STATUS, message: string): ApiResponse =>
  json(ERROR_STATUS[code], { error: { code, message } });

function bodyOf({ body, isBase64Encoded }: Event): unknown {
  try {
    return JSON.parse(Buffer.from(body, isBase64Encoded ? "base64" : "utf8").toString() || "{}");
  } catch (error) {
    throw new InputError(`The body is not JSON: ${messageOf(error)}`);
  }
}

async function perform<Name extends Operation>(services: ApiServices, name: Name, event: Event): Promise<ApiResponse> {
  const { request, status, response } = ROUTES[name];
  const { pathParameters: path, queryStringParameters: query, headers: header } = event;
  const parsed = request.safeParse({ path, query, header, body: bodyOf(event) });
  if (!parsed.success) {
    throw new InputError(parsed.error.issues.map((issue) => `${issue.path.join(".")}: ${issue.message}`).join("; "));
  }
  const answer = json(status, response.parse(await OPERATIONS[name](services, parsed.data as RequestOf<Name>)));
  if (name !== "getReport" || Buffer.byteLength(JSON.stringify(answer)) <= MAX_RESPONSE_BYTES) return answer;
  const location = locateReport(services.store, String(path.run), "json");
  return failure("too-large", `The report is over the 6 MB that the API can return. Read it from ${location}`);
}

/** Answers one request. The gateway has already checked the caller's signature and rights. */
export async function respond(services: ApiServices, raw: unknown): Promise<ApiResponse> {
  const event = Event.parse(raw);
  const [name] = Object.entries(ROUTES).find(([, { method, path }]) => event.routeKey === `${method} ${path}`) ?? [];
  try {
    if (!name) throw new NotFoundError(`There is no route ${event.routeKey}.`);
    return await perform(services, name as Operation, event);
  } catch (error) {
    if (error instanceof NotFoundError) return failure("not-found", error.message);
    if (error instanceof ConflictError) return failure("conflict", error.message);
    if (error instanceof DamageError) return failure("internal", error.message);
    if (error instanceof InputError) return failure("bad-request", error.message);
    const { requestId } = event.requestContext;
    const run = event.pathParameters.run ?? null;
    services.log("api-failed", { requestId, route: event.routeKey, run, reason: messageOf(error) });
    return failure("internal", `${(error as Error).name}. Send it again, or look for ${requestId} in the API's log.`);
  }
}
