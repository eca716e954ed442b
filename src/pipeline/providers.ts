import { InputError, messageOf } from "../core/errors.ts";
import { kindOf } from "../entries/entry.ts";
import type { Client, Credentials } from "../providers/client.ts";
import { connect } from "../providers/http/connect.ts";
import type { Pacer } from "../providers/pacing/pacer.ts";
import { newPacer } from "../providers/pacing/pacer.ts";
import { Quota, type QuotaRecord } from "../providers/pacing/quota.ts";
import { collections, slug } from "../store/keys.ts";
import type { Store } from "../store/store.ts";
import { isCalled, type Snapshot } from "../suite/snapshot.ts";
import type { Providers } from "./services.ts";

function once<T>(made: Map<string, T>, key: string, make: () => T): T {
  const value = made.get(key) ?? make();
  made.set(key, value);
  return value;
}

const quotaRecord = ({ records }: Store, name: string): QuotaRecord => ({
  get: () => records.get(collections.quotas, slug(name), Quota),
  update: (change) => records.update(collections.quotas, slug(name), Quota, change),
});

/** One client for each provider, and one pacer for each of its models, since that is how vendors set quotas. */
export function openProviders(store: Store, credentials: () => Promise<Credentials>): Providers {
  const clients = new Map<string, Promise<Client>>();
  const pacers = new Map<string, Pacer>();
  const open = async (provider: string): Promise<Client> => {
    try {
      return await connect(provider, await credentials());
    } catch (error) {
      clients.delete(provider);
      throw error;
    }
  };
  return {
    client: (provider) => once(clients, provider, () => open(provider)),
    pacer({ provider, model }) {
      const name = `${provider} ${model}`;
      return once(pacers, name, () => newPacer(quotaRecord(store, name)));
    },
  };
}

/** Throws one `InputError` for all the keys and addresses that a run lacks. Calls nothing. */
export async function connectAll(providers: Providers, { entries, judge }: Snapshot): Promise<void> {
  const called = [...entries.filter((entry) => isCalled(entry) && kindOf(entry).direct), ...(judge ? [judge] : [])];
  const names = [...new Set(called.map(({ provider }) => provider))];
  const results = await Promise.allSettled(names.map((name) => providers.client(name)));
  const errors: unknown[] = results.flatMap((result) => (result.status === "rejected" ? [result.reason] : []));
  if (errors.length > 0)
    throw errors.find((error) => !(error instanceof InputError)) ?? new InputError(errors.map(messageOf).join("\n"));
}
