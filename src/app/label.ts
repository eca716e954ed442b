import { incumbentOf } from "../core/entry.ts";
import { hashOf } from "../core/hash.ts";
import { labellingSuite, readLabels, refuseContestant } from "../features/migrate/labeller.ts";
import { labelMistake } from "../features/migrate/traffic.ts";
import { readProgress } from "../pipeline/progress.ts";
import { priceOf } from "../providers/pricing/prices.ts";
import { readSpec } from "../store/runs.ts";
import type { Case } from "../suite/case.ts";
import { freeze } from "../suite/freeze/freeze.ts";
import type { Suite } from "../suite/load/load.ts";
import { count, plural } from "../text/format.ts";
import type { Backend } from "./backend.ts";
import type { Observer } from "./launch.ts";
import { launch } from "./launch.ts";

export interface Labelled {
  /** Those that got a label. */
  cases: Case[];
  unlabelled: number;
  model: string;
  run: string;
  costUsd: number;
}

/** Inputs that the labeller fails on are likely the hard ones, so a set that lacks many would flatter every entry. */
const MOST_UNLABELLED = 0.05;

/** Checks the labeller's file, and gives a function that labels cases, or says why it could not finish. */
export async function openLabeller(
  file: string,
  suite: Suite,
  backend: Backend,
  observer?: Observer,
): Promise<(cases: Case[]) => Promise<Labelled | { unfinished: string }>> {
  const labelling = await labellingSuite(file, suite);
  return async (inputs) => {
    const frozen = await freeze(
      { ...labelling, cases: inputs.map((input) => ({ case: input, file, line: 1 })) },
      priceOf,
    );
    const { fingerprint, entries } = frozen.snapshot;
    // The same draw and labeller give the same id, so a repeat of the command resumes the run.
    const id = `labels-${hashOf([fingerprint, entries.map(({ hash }) => hash)]).slice(0, 12)}`;
    const { halt, status } = await launch(backend, frozen, { id, origin: { kind: "labels" } }, observer);

    const { store } = backend;
    const { labels, served } = await readLabels(store, await readSpec(store, id));
    for (const model of served) refuseContestant(suite, model);
    const cases = inputs
      .map((input) => ({ ...input, expected: labels.get(input.id) }))
      .filter((labelled) => labelled.expected && !labelMistake(suite, labelled));
    const unlabelled = inputs.length - cases.length;
    if (status !== "finished" || unlabelled > MOST_UNLABELLED * inputs.length) {
      const done = new Set(cases.map((labelled) => labelled.id));
      const missed = inputs.find((input) => !done.has(input.id));
      const next =
        halt?.reason === "budget"
          ? `Raise \`budgetUsd\` in ${file} and repeat this command`
          : `${halt?.message ?? `\`bakeoff show ${id} ${missed?.id}${backend.flags}\` shows one that did not.`} Mend that and repeat this command`;
      return {
        unfinished: `Only ${count(cases.length)} of ${plural(inputs.length, "input")} got a label that the graders can use, so no set was written. ${next}. With the same model and prompt, no label is paid for twice.`,
      };
    }
    const { billedUsd } = await readProgress(store, id);
    return { cases, unlabelled, model: incumbentOf(frozen.snapshot).model, run: id, costUsd: billedUsd };
  };
}
