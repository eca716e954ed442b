import { setTimeout as sleep } from "node:timers/promises";
import type { Model } from "../../core/model.ts";
import type { Halt } from "../../core/run.ts";
import type { Transcript } from "../../core/trial.ts";
import type { Entry } from "../../entries/entry.ts";
import type { ModelCall } from "../../providers/client.ts";
import { ProviderError } from "../../providers/client.ts";
import { inputOf, pricedAt, worstCaseCost } from "../../providers/pricing/cost.ts";
import { parseReply } from "../../providers/reply.ts";
import type { Providers } from "../services.ts";
import type { Lease } from "./lease.ts";
import type { Tally } from "./round.ts";
import { timed } from "./stopwatch.ts";

/** Long enough for ten minutes of reasoning, and short enough to start calls in a Lambda's first three. */
export const CALL_TIMEOUT_MS = 11 * 60_000;
const MAX_FAULTS = 5;
/** A request throttled this often is not getting through, and waits outside the worker. */
const MAX_THROTTLES = 12;
const LONGEST_SLEEP_MS = 60_000;

/** A trial cannot go on in this round. Its stored calls stay, and a later round picks it up. */
export class Paused extends Error {
  override name = "Paused";

  constructor(readonly waitSeconds = 0) {
    super("The round has ended.");
  }
}

/** An entry, or else the judge, as messages name it. */
export const whoIs = (model: Model | Entry): string =>
  `${"id" in model ? `Entry "${model.id}"` : "The judge"} (${model.provider} ${model.model})`;

export const haltFor = (model: Model | Entry, { kind, message }: { kind?: string; message: string }): Halt => ({
  reason: kind === "out-of-money" ? kind : "set-up",
  message: `${whoIs(model)}: ${message}`,
  ...("id" in model && { entry: model.id }),
});

/** Throws a `ProviderError` if the response holds a failure. A batch has no `timing`. */
export function transcriptOf(
  call: ModelCall,
  response: unknown,
  retries: number,
  timing?: { latencyMs: number | null },
): Transcript {
  const reply = parseReply(call.model, response, call.maxOutputTokens);
  const { latencyMs = null } = timing ?? {};
  const stalled = timing && latencyMs === null ? true : undefined;
  const at = new Date().toISOString();
  return pricedAt(
    { version: 1, request: call.body, response, reply, cost: null, latencyMs, stalled, retries, at },
    call.model,
  );
}

export const stopsRun = ({ kind }: ProviderError): boolean => kind === "out-of-money" || kind === "denied";

const backoffMs = (tries: number): number => Math.min(20_000, 250 * 2 ** tries) * (0.5 + Math.random() / 2);

/** The one retry layer, the same for every vendor. Throws `Paused`, or the `ProviderError` that belongs to the trial. */
export async function callModel(
  providers: Providers,
  lease: Lease,
  tally: Tally,
  call: ModelCall,
): Promise<Transcript> {
  const client = await providers.client(call.model.provider);
  const pacer = providers.pacer(call.model);
  const worstCase = worstCaseCost(call, false);
  const tokens = call.maxOutputTokens + inputOf(call).likely;
  let faults = 0;
  let throttles = 0;
  for (;;) {
    if (!(await pacer.turn(tokens, lease.signal)) || !(await lease.reserve(worstCase))) throw new Paused();
    let billed = worstCase;
    let failure: ProviderError;
    try {
      const { result, latencyMs } = await timed(() => client.send(call.model, call.body, CALL_TIMEOUT_MS));
      const transcript = transcriptOf(call, result.response, faults + throttles, { latencyMs });
      pacer.accepted(result.headers);
      billed = transcript.cost?.billed ?? worstCase;
      tally.calls++;
      return transcript;
    } catch (error) {
      if (!(error instanceof ProviderError)) throw error;
      if (!error.details.maybeBilled) billed = 0;
      failure = error;
    } finally {
      lease.spend(worstCase, billed);
    }

    const { kind, details } = failure;
    if (stopsRun(failure)) {
      await lease.haltRun(haltFor(call.model, failure));
      throw new Paused();
    }
    if (kind === "rejected" || kind === "case") throw failure;
    if (kind === "throttled") {
      pacer.throttled(failure);
      tally.throttled++;
      throttles++;
    } else if (++faults >= MAX_FAULTS) throw failure;

    const waitMs = details.retryAfterMs ?? backoffMs(faults + throttles);
    if (waitMs > LONGEST_SLEEP_MS || throttles >= MAX_THROTTLES) {
      lease.endRound();
      throw new Paused(Math.max(15, Math.ceil(waitMs / 1000)));
    }
    await sleep(waitMs, undefined, { signal: lease.signal }).catch(() => {});
  }
}
