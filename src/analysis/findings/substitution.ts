import type { Model } from "../../core/model.ts";
import type { Entry } from "../../entries/entry.ts";
import { servedAsAsked } from "../../providers/model-ids.ts";

/** Another model than the one asked for answered for an entry, or for the judge. A harness may use any. */
export function substitution(asked: Entry | Model, served?: string): { cause: string; fix: string } | undefined {
  if (served === undefined || ("harness" in asked && asked.harness) || servedAsAsked(asked, served)) return undefined;
  return {
    cause: `the server answered for ${"id" in asked ? asked.id : "the judge"} with ${served}, not ${asked.model}`,
    fix: "Check the gateway's routing and run again; if that name is an alias on purpose, set `pinned: false`.",
  };
}
