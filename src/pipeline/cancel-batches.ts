import type { Halt } from "../core/run.ts";
import { ProviderError } from "../providers/client.ts";
import { collections } from "../store/keys.ts";
import type { RunSpec } from "../store/run-spec.ts";
import { entryAt } from "../suite/snapshot.ts";
import { readLedger } from "./ledger.ts";
import type { Services } from "./services.ts";
import type { Lane } from "./state.ts";
import { BatchRecord } from "./worker/batch.ts";

/** A batch that has just ended cannot be cancelled, and need not be. */
const hasEnded = (error: unknown): boolean =>
  error instanceof ProviderError && [400, 409].includes(error.details.status ?? 0);

export const cancelsBatches = (halt: Halt | null | undefined): boolean =>
  halt?.reason === "cancelled" && !halt.keepsBatches;

/** Of a cancelled run, or one lane of it. What has finished stays with the vendor, and a resume collects it. */
export async function cancelBatches({ store, providers }: Services, spec: RunSpec, lane?: Lane): Promise<void> {
  const { halt, openBatches } = await readLedger(store, spec.id);
  if (!cancelsBatches(halt)) return;
  const keys = Object.keys(openBatches).filter((key) => !lane || key.startsWith(`${lane.entry}-${lane.seed}-`));
  const cancelling = keys.map(async (key) => {
    const id = (await store.records.get(collections.batches(spec.id), key, BatchRecord))?.open?.id;
    const { batches } = await providers.client(entryAt(spec.snapshot, Number.parseInt(key, 10)).provider);
    if (id) await batches?.cancel(id).catch((error: unknown) => (hasEnded(error) ? undefined : Promise.reject(error)));
  });
  await Promise.allSettled(cancelling);
  await Promise.all(cancelling);
}
