import { z } from "zod";
import { InputError } from "../core/errors.ts";
import type { Model } from "../core/model.ts";
import { didYouMean, editDistance } from "../text/spelling.ts";
import type { Provider } from "./provider.ts";
import * as registry from "./registry.ts";
import { compatible } from "./vendors/compatible.ts";
import type { WireFormat } from "./wire/format.ts";

export const PROVIDERS: ReadonlyMap<string, Provider> = new Map(Object.entries(registry));

export const providerNamed = (name: string): Provider => PROVIDERS.get(name) ?? compatible;

const APIS = [compatible, ...PROVIDERS.values()].flatMap(({ apis }) => Object.entries(apis));

/** Every wire format that some provider speaks. */
export const WIRE_FORMATS = APIS.map(([, format]) => format);

export const ApiName = z
  .enum([...new Set(APIS.map(([name]) => name))])
  .optional()
  .describe("Default: the provider's own.");

export const apiOf = ({ provider, api }: Model): string => api ?? Object.keys(providerNamed(provider).apis)[0] ?? "";

export function wireFormatOf(model: Model): WireFormat {
  const format = providerNamed(model.provider).apis[apiOf(model)];
  if (!format) throw new InputError(`The provider ${model.provider} has no API named ${model.api}.`);
  return format;
}

/** Any name is some provider's, so a misspelt one shows only in what it lacks. */
export function providerHint(provider: string, others: string[] = []): string {
  const near = [...PROVIDERS.keys(), ...others].filter(
    (name) => name !== provider && editDistance(provider, name) <= 2,
  );
  return didYouMean(provider, near);
}
