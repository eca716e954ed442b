import { setTimeout as sleep } from "node:timers/promises";
import type { Model } from "../../core/model.ts";
import type { Halt } from "../../core/run.ts";
import type { Transcript } from "../../core/trial.ts";
import type { Entry } from "../../entries/entry.ts";
import type { ModelCall } from "../../providers/client.ts";
import { ProviderError } from "../../providers/client.ts";
import { costOf, frozenPrice, inputOf, pricedAt, worstCaseCost } from "../../providers/pricing/cost.ts";
import { parseReply, usageStatedIn } from "../../providers/reply.ts";
import type { Charge } from "./meter.ts";
import type { Round } from "./round.ts";
import { timed } from "./stopwatch.ts";

/** Long enough for ten minutes of reasoning, and short enough to start calls in a Lambda's first three. */
export const CALL_TIMEOUT_MS = 11 * 60_000;
const MAX_FAULTS = 5;
/** A request throttled this often is not getting through, and waits outside the worker. */
const MAX_THROTTLES = 12;
const LONGEST_SLEEP_MS = 60_000;
/** A shorter wait, after fewer faults, is not worth telling. */
const TOLD_FROM = { ms: 5000, faults: 3 };
/** One reply that cannot be read may be a blip. A model whose first two are so is paid for nothing more. */
const MAX_UNREADABLE = 2;
/** No model writes a reply in this time. */
const QUICK_ERROR_MS = 1000;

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

function chargeFor(error: unknown, afterMs: number): Charge {
  if (!(error instanceof ProviderError)) return "lost";
  const { maybeBilled, status = 200, oversize } = error.details;
  if (!maybeBilled) return "free";
  if (oversize) return "no-usage";
  return status >= 500 && afterMs < QUICK_ERROR_MS ? "turned-away" : "lost";
}

/** The one retry layer, the same for every vendor. Throws `Paused`, or the `ProviderError` that belongs to the trial. */
export async function callModel({ services, state, lease, tally }: Round, call: ModelCall): Promise<Transcript> {
  const client = await services.providers.client(call.model.provider);
  const pacer = services.providers.pacer(call.model);
  const caller = "id" in call.model ? state.lane.entry : "judge";
  const worstCase = worstCaseCost(call, false);
  const tokens = call.maxOutputTokens + inputOf(call).likely;
  let faults = 0;
  let throttles = 0;
  let unreadable = 0;
  for (;;) {
    const reservation = (await pacer.turn(tokens, lease.signal)) && (await lease.reserve(caller, worstCase));
    if (!reservation) throw new Paused();
    const sentAt = Date.now();
    let failure: ProviderError;
    let response: unknown;
    try {
      const { result, latencyMs } = await timed(() => client.send(call.model, call.body, CALL_TIMEOUT_MS));
      response = result.response;
      const transcript = transcriptOf(call, response, faults + throttles, { latencyMs });
      pacer.accepted(result.headers);
      tally.calls++;
      transcript.totals = lease.spend(reservation, transcript.cost ?? "no-usage");
      return transcript;
    } catch (error) {
      const usage = usageStatedIn(call.model, response);
      const stated = usage && { billed: costOf(usage, frozenPrice(call.model), false).billed, failed: true };
      lease.spend(reservation, stated ?? chargeFor(error, Date.now() - sentAt));
      if (!(error instanceof ProviderError)) throw error;
      failure = error;
    }

    const { kind, details } = failure;
    const isNeverReadable = details.unreadable && !lease.meter.hasAnswered(caller) && ++unreadable >= MAX_UNREADABLE;
    if (stopsRun(failure) || isNeverReadable) {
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
    const cause = kind === "throttled" ? "rate-limit" : "server";
    tally.heldUpBy = { caller, cause };
    if (waitMs > LONGEST_SLEEP_MS || throttles >= MAX_THROTTLES) {
      lease.endRound();
      throw new Paused(Math.max(15, Math.ceil(waitMs / 1000)));
    }
    if (waitMs >= TOLD_FROM.ms || faults >= TOLD_FROM.faults)
      lease.noteWait(caller, { cause, until: Date.now() + waitMs });
    await sleep(waitMs, undefined, { signal: lease.signal }).catch(() => {});
  }
}
