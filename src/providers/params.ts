import type { Model } from "../core/model.ts";
import { wireFormatOf } from "./lookup.ts";
import { buildRequest } from "./request.ts";

/** Rarely set, or missing from some APIs, so they count only where an entry sets them. */
const RARE_SAMPLING = ["temperature", "top_p", "top_k", "frequency_penalty", "presence_penalty", "thinking"];

const TASK_FIELDS = ["model", "messages", "input"];

/** A null leaves the choice to the vendor, as an absent value does. */
function valueAt({ params }: Model, path: string): unknown {
  const step = (value: unknown, key: string): unknown => (value instanceof Object ? Reflect.get(value, key) : null);
  return path.split(".").reduce(step, params) ?? undefined;
}

/** Has a key for each common setting that the model's API has. Its value is undefined if it was left open. */
export function samplingOf(model: Model): Record<string, unknown> {
  const { sampling: common, rareSampling } = wireFormatOf(model);
  const sampling = Object.fromEntries(Object.entries(common).map(([name, path]) => [name, valueAt(model, path)]));
  const paths = { ...Object.fromEntries(RARE_SAMPLING.map((name) => [name, name])), ...rareSampling };
  for (const [name, path] of Object.entries(paths)) {
    const value = valueAt(model, path);
    if (value !== undefined) sampling[name] ??= value;
  }
  return sampling;
}

/** What every request holds besides the task, and the sampling settings that none does, in the vendor's spelling. */
export function paramsOf(
  model: Model,
  maxOutputTokens: number,
): { sent: Record<string, unknown>; leftToVendor: string[] } {
  const body = buildRequest(model, { messages: [], tools: [], turns: [], maxOutputTokens, seed: 0 });
  const sent = Object.fromEntries(Object.entries(body).filter(([name]) => !TASK_FIELDS.includes(name)));
  if (model.sendSeed) sent.seed = "the repeat's number";
  const sampling = samplingOf(model);
  return {
    sent,
    leftToVendor: Object.entries(wireFormatOf(model).sampling).flatMap(([name, path]) =>
      sampling[name] === undefined ? path : [],
    ),
  };
}
