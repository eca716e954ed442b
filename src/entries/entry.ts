import type { z } from "zod";
import { BaseEntry } from "../core/entry.ts";
import type { Mistake } from "../core/errors.ts";
import { ApiName } from "../providers/lookup.ts";
import type { EntryKind } from "./kind.ts";
import { model } from "./kinds/model.ts";
import * as registry from "./registry.ts";

type AllOf<Union> = (Union extends unknown ? (each: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;
type OwnKeys = AllOf<(typeof registry)[keyof typeof registry]["keys"]>;

const KINDS = Object.values<EntryKind>(registry);

/** The values of `provider` that select a kind, and name no vendor. */
export const KIND_NAMES = KINDS.flatMap(({ provider }) => provider ?? []);

export const Entry = BaseEntry.extend({ api: ApiName }).extend(
  Object.assign({}, ...KINDS.map(({ keys }) => keys)) as OwnKeys,
);
export type Entry = z.infer<typeof Entry>;

export const kindOf = ({ provider }: { provider: string }): EntryKind =>
  KINDS.find((kind) => kind.provider === provider) ?? model;

/** Their paths start at the entry. */
export function entryMistakes(entry: Entry): Mistake[] {
  const own = kindOf(entry);
  const foreign = KINDS.filter((kind) => kind !== own).flatMap(({ keys, provider }) =>
    Object.keys(keys)
      .filter((key) => key in entry)
      .map((key) => ({ path: [key], message: `Only an entry with \`provider: ${provider}\` reads \`${key}\`.` })),
  );
  return [...own.mistakes(entry).map((message) => ({ path: [], message })), ...foreign];
}
