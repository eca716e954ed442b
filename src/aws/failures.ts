import { setTimeout as sleep } from "node:timers/promises";
import { InputError, messageOf } from "../core/errors.ts";

export const isNamed = (error: unknown, ...names: string[]): boolean =>
  error instanceof Error && names.includes(error.name);

const MAX_RACES = 50;

/** Tries again, after a growing random pause, while `write` fails with the error of one who lost a race. */
export async function retryRaces<T>(lost: string, write: () => Promise<T>): Promise<T> {
  for (let races = 1; ; races++) {
    try {
      return await write();
    } catch (error) {
      if (!isNamed(error, lost) || races === MAX_RACES) throw error;
      await sleep(Math.random() * Math.min(2000, 10 * 2 ** races));
    }
  }
}

/** For the first call that a person makes to AWS, which is where a faulty set-up shows. */
export function setUpError(error: unknown, doing: string): InputError {
  const remedy = isNamed(error, "CredentialsProviderError")
    ? "No AWS credentials were found. Set AWS_PROFILE, or sign in with the AWS CLI."
    : messageOf(error) === "Region is missing"
      ? "No AWS region is set. Set AWS_REGION."
      : `${messageOf(error) || String(error)}\nCheck the region, and that your AWS credentials are current and allow it.`;
  return new InputError(`Could not ${doing}. ${remedy}`, { cause: error });
}
