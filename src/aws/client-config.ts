import type { AgentOptions } from "node:http";
import type { Credentials } from "../providers/client.ts";

export interface ClientConfig {
  region?: string;
  profile?: string;
  endpoint?: string;
  credentials?: { accessKeyId: string; secretAccessKey: string; sessionToken?: string };
  maxAttempts: number;
  requestHandler: {
    connectionTimeout: number;
    socketTimeout: number;
    httpAgent: AgentOptions;
    httpsAgent: AgentOptions;
  };
}

/** Closes idle connections. The SDK would keep them for ever, and they die unnoticed while a Lambda is frozen. */
const AGENT = { timeout: 5000 };

/** Settings for every AWS client. What `env` leaves open, the SDK looks up in its usual places. */
export function clientConfig(env: Credentials): ClientConfig {
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = env;
  return {
    region: env.AWS_REGION || env.AWS_DEFAULT_REGION || undefined,
    profile: env.AWS_PROFILE || undefined,
    endpoint: env.AWS_ENDPOINT_URL || undefined,
    credentials:
      accessKeyId && secretAccessKey
        ? { accessKeyId, secretAccessKey, sessionToken: env.AWS_SESSION_TOKEN }
        : undefined,
    // The default of 3 would give up within a fraction of a second.
    maxAttempts: 8,
    // By default the SDK waits on a silent connection for ever.
    requestHandler: { connectionTimeout: 10_000, socketTimeout: 20_000, httpAgent: AGENT, httpsAgent: AGENT },
  };
}
