import { z } from "zod";
import { InputError } from "../../core/errors.ts";
import { Model } from "../../core/model.ts";
import { Prompt } from "../../core/prompt.ts";
import { kindOf } from "../../entries/entry.ts";
import { FileError } from "../../files/problems.ts";
import { readDocument } from "../../files/yaml.ts";
import { extract } from "../../grading/extract.ts";
import { comparesWithExpected } from "../../grading/grader.ts";
import { modelMistakes } from "../../providers/check-model.ts";
import { isSameModel } from "../../providers/model-ids.ts";
import { readCaseViews } from "../../store/case-views.ts";
import type { RunSpec } from "../../store/run-spec.ts";
import type { Store } from "../../store/store.ts";
import type { Case } from "../../suite/case.ts";
import type { Suite } from "../../suite/load/load.ts";
import { parseShape } from "../../suite/load/shape.ts";
import { Settings } from "../../suite/settings.ts";
import { CHUNK_ROWS, rowCount } from "../../suite/snapshot.ts";
import { quoted } from "../../text/abridge.ts";

const LabellerFile = Model.extend({
  budgetUsd: z.number().positive(),
  maxOutputTokens: z.int().positive().default(2048),
  prompt: Prompt.optional(),
});

export function refuseContestant({ settings }: Suite, model: string): void {
  const contestant = settings.entries.find((entry) => isSameModel(entry.model, model));
  if (!contestant) return;
  throw new InputError(
    `The labeller ${quoted(model)} is the model of the entry ${quoted(contestant.id)}, which would be marked against its own answers. Choose one that is not in the suite.`,
  );
}

/**
 * Labelling is a run of one entry and one seed, as yet with no cases. So it is capped, stored call by call and
 * resumable, like any other. A trial passes if it holds a label.
 */
export async function labellingSuite(file: string, suite: Suite): Promise<Suite> {
  const { value, lineOf } = await readDocument(file);
  const { data, mistakes } = parseShape(LabellerFile, value);
  if (!data || mistakes.length > 0) {
    throw InputError.of(mistakes.map(({ path, message }) => ({ file, line: lineOf(path), message })));
  }
  const { budgetUsd, maxOutputTokens, prompt = suite.settings.prompt, ...model } = data;
  const [mistake] = kindOf(model).direct ? modelMistakes(model) : ["The labeller must be a model that can be called."];
  if (mistake) throw new FileError(file, undefined, mistake);
  if (!prompt && suite.settings.variants) {
    throw new FileError(file, undefined, "The suite has several prompts. Give the labeller a `prompt` of its own.");
  }
  refuseContestant(suite, model.model);

  const { name, concurrency, graders } = suite.settings;
  const settings = Settings.parse({
    name: `${name.slice(0, 70)} labels`,
    decision: { statement: "Label a sample of traffic. A pass means that a label was given." },
    seeds: 1,
    maxOutputTokens,
    budgetUsd,
    concurrency,
    prompt,
    entries: [{ ...model, id: "labeller", role: "incumbent" }],
    graders: [{ type: "regex", value: "\\S", extract: graders.find(comparesWithExpected)?.extract }],
  });
  return { ...suite, file, lineOf, settings, cases: [], recorded: new Map() };
}

/** The label of each case that got one, by its id, and the model ids that the replies named. */
export async function readLabels(
  store: Store,
  spec: RunSpec,
): Promise<{ labels: Map<string, string>; served: Set<string> }> {
  const labels = new Map<Case["id"], string>();
  const served = new Set<string>();
  const rows = Array.from({ length: rowCount(spec.snapshot) }, (_, row) => row);
  while (rows.length > 0) {
    for (const { row, trials } of await readCaseViews(store, spec, rows.splice(0, CHUNK_ROWS))) {
      const [trial] = trials;
      if (trial?.verdict?.status !== "passed") continue;
      const label = extract(trial.calls.at(-1)?.reply.text ?? "", spec.snapshot.graders[0]?.extract);
      if (label) labels.set(row.id, label.text.trim());
      for (const model of trial.verdict.served) served.add(model);
    }
  }
  return { labels, served };
}
