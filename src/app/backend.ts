import { InputError } from "../core/errors.ts";
import type { OnInterrupt, Runner, Services } from "../pipeline/services.ts";
import type { Credentials } from "../providers/client.ts";
import type { Store } from "../store/store.ts";
import { shellWord } from "../text/shell.ts";
export interface BackendOptions {
  /** The local store. Default: `.bakeoff`. */
  store?: string;
  /** Use the deployed stack instead. */
  aws?: boolean;
  /** With `aws`, the stack's name. Default: `Bakeoff`. */
  stack?: string;
}

export type { OnInterrupt };

/** Where runs are kept and worked. */
export interface Backend {
  store: Store;
  services: Services;
  runner: Runner;
  /** Whether this process makes the calls, and so needs the providers' keys. */
  local: boolean;
  flags: string;
}

/** The flags that pick this backend, for commands that a message suggests: "", " --aws" or " --store DIR". */
export function flagsOf({ store, aws, stack }: BackendOptions): string {
  if (aws && store) throw new InputError("Give either --store or --aws, not both.");
  if (stack && !aws) throw new InputError("--stack names a deployed stack. Add --aws.");
  return [store && ` --store ${shellWord(store)}`, aws && " --aws", stack && ` --stack ${shellWord(stack)}`]
    .filter(Boolean)
    .join("");
}

export async function openBackend(
  options: BackendOptions,
  env: Credentials,
  onInterrupt: OnInterrupt,
): Promise<Backend> {
  const flags = flagsOf(options);
  const { services, runner } = options.aws
    ? await (await import("../aws/backend.ts")).awsBackend(options.stack ?? "Bakeoff", env)
    : (await import("./local-backend.ts")).localBackend(options.store ?? ".bakeoff", env, onInterrupt);
  return { store: services.store, services, runner, local: !options.aws, flags };
}
