import type { Model } from "../core/model.ts";
import { isSimulated } from "../core/model.ts";
import { PROVIDERS, providerNamed } from "./lookup.ts";
import type { Pin } from "./provider.ts";
import { DATE, LATEST, reaches, withoutDate } from "./versions.ts";

/**
 * Gateways add or drop an owner's prefix or a routing suffix, and change the letter case. A local server names the
 * file that it loaded, or the first of its parts.
 */
const bare = (id: string): string =>
  id
    .toLowerCase()
    .replace(/^.*[/\\]/, "")
    .replace(/(-\d{5}-of-\d{5})?\.gguf$/, "")
    .replace(/:(latest|free|nitro|floor)$/, "");

/** Whether the id in a reply can be the model that was asked for. */
export function servedAsAsked(model: Model, served: string): boolean {
  // A vendor's alias says nothing of what stands behind it. A local server's `:latest` is only a tag, and its files
  // are what they are named. A change during the run still shows.
  if (model.pinned === false || (/[-@]latest$/.test(model.model) && !/\.gguf$/i.test(served))) return true;
  const [asked, got] = [bare(model.model), bare(served)];
  if (asked === withoutDate(got) || withoutDate(asked) === got || asked === got) return true;
  // From GPT-5.6 on, a bare version stands for one of its named lines.
  const version = /^gpt-(\d+)(?:\.(\d+))?$/.exec(asked);
  return version !== null && reaches(version, 5, 6) && got.startsWith(`${asked}-`);
}

export function pinOf({ provider, model, pinned }: Model): Pin {
  if (pinned !== undefined) return pinned ? "pinned" : "alias";
  if (LATEST.test(model)) return "alias";
  if (DATE.test(model)) return "pinned";
  return providerNamed(provider).pinOf?.(model) ?? "unknown";
}

/** Who made the model. A provider that hosts many makers' models does not tell, so there the name must. */
export function makerOf({ provider, model }: Model): string {
  if (providerNamed(provider).ownModels) return provider;
  const name = model.toLowerCase().replace(/^.*\//, "");
  const [maker] = [...PROVIDERS].find(([, { ownModels }]) => ownModels?.test(name)) ?? [];
  return maker ?? (isSimulated(name) ? name : (/^[a-z]{3,}/.exec(name.replace(/^meta-/, ""))?.[0] ?? name));
}

/** What hosts put around a model's name, as in `us.anthropic.NAME-v1:0`, `owner/NAME:free` and `ft:NAME:team::id`. */
const HOST_MARKS = /^.*\/|^ft:|^(?:[a-z-]+\.)+|-v\d+:\d.*$|:(?!\d).*$|[-@]latest$/g;

const withoutHost = (model: string): string => withoutDate(model.toLowerCase().replace(HOST_MARKS, ""));
const dashed = (name: string): string => name.replace(/[._:]/g, "-");
const standsFor = (alias: string, name: string): boolean =>
  dashed(alias) === dashed(name) || servedAsAsked({ provider: "", model: alias, params: {} }, name);

/** An alias, another snapshot, a fine-tune or another host's copy of a model shares its blind spots. */
export const isSameModel = (one: string, other: string): boolean =>
  standsFor(withoutHost(one), withoutHost(other)) || standsFor(withoutHost(other), withoutHost(one));
