import type { Mistake } from "../../core/errors.ts";
import type { Model } from "../../core/model.ts";
import type { Entry } from "../../entries/entry.ts";
import { entryMistakes, kindOf } from "../../entries/entry.ts";
import { asksJudge } from "../../grading/grader.ts";
import { modelMistakes } from "../../providers/check-model.ts";
import { quoted } from "../../text/abridge.ts";
import { didYouMean } from "../../text/spelling.ts";
import type { Draft } from "../load/draft.ts";
import { ENDPOINT_KEY, NO_ENDPOINTS } from "../load/shape.ts";

const SECRET = /^(sk-[\w-]{16,}|Bearer \S+)$/;

/** The mistakes that a schema cannot see and that do not depend on the cases. */
export function* settingsMistakes(draft: Draft): Generator<Mistake> {
  const { entries, judge } = draft;
  for (const [index, entry] of entries.entries()) {
    if (!entry) continue;
    const at = ["entries", index];
    yield* repeats(entry.tools ?? [], "name", [...at, "tools"]);
    if (kindOf(entry).direct) yield* secretsIn(entry, at);
    for (const { path, message } of entryMistakes(entry)) yield { path: [...at, ...path], message };
  }
  if (judge && !kindOf(judge).direct)
    yield { path: ["judge"], message: "The judge must be a model that can be called." };
  else if (judge) {
    yield* secretsIn(judge, ["judge"]);
    for (const message of modelMistakes(judge)) yield { path: ["judge"], message };
  }

  yield* repeats(entries, "id", ["entries"]);
  yield* repeats(draft.variants ?? [], "id", ["variants"]);
  yield* repeats(draft.tools ?? [], "name", ["tools"]);
  if (draft.escalation && asksJudge(draft.escalation)) {
    yield { path: ["escalation"], message: "`escalation` cannot use the judge. Choose another type of grader." };
  }
  if (draft.prompt && draft.variants) {
    yield { path: ["variants"], message: "A suite has `prompt` or `variants`, not both. Make the prompt a variant." };
  }
  if (entries.some((entry) => entry && kindOf(entry).paid)) {
    yield* required(draft, "maxOutputTokens", ["entries"], "an entry calls a model", "1024");
    yield* required(draft, "budgetUsd", ["entries"], "an entry calls a model", "10");
  }
  if (entries.length > 0 && entries.every((entry) => entry !== undefined)) yield* rosterMistakes(draft, entries);
}

export function* required(
  draft: Draft,
  key: "maxOutputTokens" | "budgetUsd" | "judge",
  path: PropertyKey[],
  cause: string,
  example: string,
): Generator<Mistake> {
  if (draft[key] !== undefined || draft.isFaulty(key)) return;
  yield { path, message: `\`${key}\` is required, since ${cause}. Add a line such as \`${key}: ${example}\`.` };
}

function* repeats<Key extends string>(
  items: (Record<Key, string> | undefined)[],
  key: Key,
  path: PropertyKey[],
): Generator<Mistake> {
  const seen = new Set<string>();
  for (const [index, item] of items.entries()) {
    if (!item) continue;
    if (seen.has(item[key])) {
      yield { path: [...path, index, key], message: `Duplicate ${key} ${quoted(item[key])}. Change one.` };
    }
    seen.add(item[key]);
  }
}

function* secretsIn(model: Model, path: PropertyKey[]): Generator<Mistake> {
  if (/^https?:\/\//i.test(model.model) || SECRET.test(model.model)) {
    yield { path: [...path, "model"], message: NO_ENDPOINTS };
  }
  for (const [key, value] of Object.entries(model.params)) {
    if (ENDPOINT_KEY.test(key) || (typeof value === "string" && SECRET.test(value))) {
      yield { path: [...path, "params", key], message: NO_ENDPOINTS };
    }
  }
}

function* rosterMistakes({ decision, watch }: Draft, entries: Entry[]): Generator<Mistake> {
  const incumbents = entries.flatMap(({ role }, index) => (role === "incumbent" ? index : []));
  if (incumbents.length === 0) {
    yield { path: ["entries"], message: "No entry is the incumbent. Give `role: incumbent` to the one in use today." };
  }
  for (const index of incumbents.slice(1)) {
    yield { path: ["entries", index, "role"], message: "A second incumbent. Exactly one entry has that role." };
  }

  const ids = entries.map(({ id }) => id);
  function* known(names: string[], path: PropertyKey[]): Generator<Mistake> {
    for (const [index, name] of names.entries()) {
      if (ids.includes(name)) continue;
      yield { path: [...path, index], message: `No entry has the id ${quoted(name)}.${didYouMean(name, ids)}` };
    }
  }
  yield* known(watch?.lines ?? [], ["watch", "lines"]);
  for (const [index, pair] of (decision.comparisons ?? []).entries()) {
    const path = ["decision", "comparisons", index];
    yield* known(pair, path);
    if (pair[0] === pair[1]) yield { path, message: "An entry cannot be compared with itself." };
  }
}
