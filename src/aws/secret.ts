import { GetSecretValueCommand, type SecretsManagerClient } from "@aws-sdk/client-secrets-manager";
import { z } from "zod";
import { InputError } from "../core/errors.ts";
import type { Credentials } from "../providers/client.ts";

const Variables = z.record(z.string(), z.string());

/** The providers' keys and base URLs, as they are now. */
export async function readSecret(client: SecretsManagerClient, SecretId: string): Promise<Credentials> {
  const { SecretString = "" } = await client.send(new GetSecretValueCommand({ SecretId }));
  try {
    return Variables.parse(JSON.parse(SecretString));
  } catch {
    // The parser's own message would quote the secret.
    throw new InputError(`The secret ${SecretId} must be a JSON object of texts, such as {"OPENAI_API_KEY": "…"}.`);
  }
}
