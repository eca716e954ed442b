import { hash } from "node:crypto";
import { z } from "zod";
import { ConflictError, NotFoundError, unless } from "../core/errors.ts";
import { RunId } from "../core/ids.ts";
import { newRunId, startRun } from "../pipeline/control.ts";
import type { Runner } from "../pipeline/services.ts";
import { readDeletion } from "../store/deletions.ts";
import { collections } from "../store/keys.ts";
import { readPushed } from "../store/pushed-suites.ts";
import { readSpec } from "../store/runs.ts";
import type { Store } from "../store/store.ts";

/** What an idempotency key was first used for. */
const Claim = z.object({ version: z.literal(1), run: RunId, suite: z.string(), batch: z.boolean() });

/**
 * Starts a pushed suite once for each idempotency key, and returns the id of its run. The key is tied to that id before
 * anything starts, so a repeat finishes the same start, wherever it broke off.
 */
export async function startPushed(
  store: Store,
  runner: Runner,
  key: string,
  body: { suite: string; batch: boolean },
): Promise<string> {
  const snapshot = await readPushed(store, body.suite);
  const claim = await store.records.update(
    collections.requests,
    hash("sha256", key),
    Claim,
    (first) => first ?? { version: 1 as const, run: newRunId(body.suite), ...body },
  );
  if (claim.suite !== body.suite || claim.batch !== body.batch) {
    throw new ConflictError(`This Idempotency-Key started the run ${claim.run} with another body. Use a new key.`);
  }
  if (await readDeletion(store, claim.run)) {
    throw new ConflictError(
      `This Idempotency-Key started the run ${claim.run}, which has been deleted. Use a new key.`,
    );
  }
  // The suite may have been pushed again since the first request.
  const earlier = await readSpec(store, claim.run).catch(unless(NotFoundError));
  const spec = earlier ?? { id: claim.run, snapshot, origin: { kind: "manual" }, batch: body.batch };
  await startRun(store, runner, spec).catch(unless(ConflictError));
  return claim.run;
}
