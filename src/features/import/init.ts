import { basename, join, resolve } from "node:path";
import { InputError } from "../../core/errors.ts";
import type { Model } from "../../core/model.ts";
import { kindOf } from "../../entries/entry.ts";
import { packageFile } from "../../files/package-file.ts";
import { readText } from "../../files/text.ts";
import { variablesFor } from "../../providers/http/endpoint.ts";
import { priceOf } from "../../providers/pricing/prices.ts";
import { loadSuite } from "../../suite/load/load.ts";
import { convert } from "./convert.ts";
import { type ImportedSuite, slugOf } from "./draft.ts";
import { listOf } from "./expect-shape.ts";
import { Notes } from "./notes.ts";
import { starter } from "./starter.ts";
import { SCHEMA_FILE, suiteText } from "./suite-text.ts";
import { writeNew } from "./write-new.ts";

const SUITE_FILE = "suite.yaml";

export interface Initialised {
  suite: string;
  files: string[];
  /** The environment variables that a run needs. */
  variables: string[];
  notes: Notes;
}

const calledModels = ({ entries, judge }: ImportedSuite["suite"]): Model[] =>
  [...entries, ...listOf(judge)]
    .map((model) => ({ ...model, params: model.params ?? {} }))
    .filter((model) => kindOf(model).direct);

/** Writes a suite into `dir`: the starter, or one made from other tools' files. */
export async function init(dir: string, from: string[]): Promise<Initialised> {
  const notes = new Notes();
  const draft = from.length ? await convert(from, dir, notes) : starter(slugOf(basename(resolve(dir)), "my-suite"));
  const models = calledModels(draft.suite);
  for (const model of models) {
    if (await priceOf(model)) continue;
    notes.add("todo", `Give ${model.model} its USD per million tokens, such as \`price: { input: 1, output: 4 }\`.`);
  }

  const files = {
    [SUITE_FILE]: suiteText(draft, notes.paragraphs("chosen", "lost", "todo")),
    ...draft.files,
    [SCHEMA_FILE]: await readText(packageFile(SCHEMA_FILE)),
  };
  await writeNew(dir, files);

  const suite = join(dir, SUITE_FILE);
  try {
    if (!draft.toFillIn) await loadSuite(suite);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    for (const mistake of error.message.split("\n")) notes.add("todo", mistake);
  }
  const variables = [...new Set(models.flatMap(({ provider }) => variablesFor(provider)))];
  return { suite, files: Object.keys(files).map((name) => join(dir, name)), variables, notes };
}
