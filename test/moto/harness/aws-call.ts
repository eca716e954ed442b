export const ACCOUNT = "123456789012";
export const REGION = "us-east-1";

const arn = (service, resource) => `arn:aws:${service}:${REGION}:${ACCOUNT}:${resource}`;

function s3(method, url, body) {
  const [, bucket, ...path] = url.pathname.split("/");
  const key = decodeURIComponent(path.join("/"));
  if (key) {
    const action = { GET: "s3:GetObject", PUT: "s3:PutObject" }[method] ?? `s3:${method}`;
    return { action, resource: `arn:aws:s3:::${bucket}/${key}`, key };
  }
  if (url.searchParams.has("delete")) {
    // The store removes one file or folder at a time, so the first key stands for all.
    const [, first] = /<Key>(.+?)<\/Key>/.exec(body.toString());
    return { action: "s3:DeleteObjectVersion", resource: `arn:aws:s3:::${bucket}/${first}`, key: first };
  }
  const action = url.searchParams.has("versions") ? "s3:ListBucketVersions" : "s3:ListBucket";
  const prefix = url.searchParams.get("prefix") ?? "";
  return { action, resource: `arn:aws:s3:::${bucket}`, key: prefix, context: { "s3:prefix": prefix } };
}

const JSON_SERVICES = {
  dynamodb({ TableName, Item, Key, ExpressionAttributeValues }) {
    const key = ((Item ?? Key)?.pk ?? ExpressionAttributeValues?.[":pk"])?.S;
    return { resource: arn("dynamodb", `table/${TableName}`), key, context: { "dynamodb:LeadingKeys": [key] } };
  },
  states: (input) => ({ resource: input.executionArn ?? input.stateMachineArn }),
  secretsmanager: (input) => ({ resource: input.SecretId }),
  ses: ({ FromEmailAddress, Content }) => ({
    action: Content ? "ses:SendRawEmail" : "ses:CreateEmailIdentity",
    resource: arn("ses", `identity/${FromEmailAddress}`),
    context: { "ses:FromAddress": FromEmailAddress },
  }),
};

/**
 * An HTTP request in IAM's terms. `principal` is the access key id, which the harness sets to a function's name.
 * `key` is the object's key or the item's partition, and `input` the JSON body.
 */
export function describeCall({ method, url, headers, body }) {
  const [, principal, service] = /Credential=([^/]+)\/\d+\/[^/]+\/([^/]+)\//.exec(headers.authorization) ?? [];
  if (service === "s3") return { principal, service, ...s3(method, new URL(url, "http://router"), body) };
  if (!Object.hasOwn(JSON_SERVICES, service)) {
    return { principal, service, action: `${service}:${new URLSearchParams(body.toString()).get("Action")}` };
  }
  const input = JSON.parse(body.toString());
  const action = `${service}:${headers["x-amz-target"]?.split(".")[1]}`;
  return { principal, service, action, input, ...JSON_SERVICES[service](input) };
}

/** A failure as that call's service would send it. */
export function awsError({ service }, status, code, message = code) {
  if (service === "s3") return { status, body: `<Error><Code>${code}</Code><Message>${message}</Message></Error>` };
  return { status, headers: { "x-amzn-errortype": code }, body: JSON.stringify({ __type: code, message }) };
}
