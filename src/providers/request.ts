import type { Model } from "../core/model.ts";
import type { ModelCall, RequestBody, Task } from "./client.ts";
import { apiOf, wireFormatOf } from "./lookup.ts";
export function buildRequest(model: Model, task: Task): RequestBody {
  return { ...wireFormatOf(model).build(model, task), ...model.params };
}

export const callFor = (model: Model, task: Task): ModelCall => ({
  model,
  body: buildRequest(model, task),
  maxOutputTokens: task.maxOutputTokens,
});

/** What decides how a model is asked. Its price, and whether it is pinned, do not. */
export function modelIdentity(model: Model): unknown {
  const { provider, params, sendSeed, capName, developerRole } = model;
  const api = apiOf(model);
  return { provider, model: model.model, api, params, sendSeed: sendSeed || undefined, capName, developerRole };
}
