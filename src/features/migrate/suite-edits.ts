import { canonical } from "../../core/hash.ts";
import { FileError } from "../../files/problems.ts";
import { documentsIn } from "../../files/yaml.ts";
import {
  appendItem,
  applySplices,
  type Located,
  locateYaml,
  memberOf,
  removeItems,
  type Splice,
  setMembers,
  spell,
  swapItems,
} from "./splice.ts";
import { type Edit, readToEdit } from "./user-files.ts";

export interface SuiteChange {
  /** New values for each entry, by its index. */
  entries: Record<string, string>[];
  /** The index of the variant that trades places with the first. */
  firstVariant: number;
  addedCaseFile?: string;
  /** Indexes in `cases`. */
  droppedCaseFiles: number[];
}

interface Written {
  decision: { retiring?: boolean };
  entries: object[];
  variants?: unknown[];
  cases: string | string[];
}

function meant(before: Written, { entries, firstVariant, addedCaseFile, droppedCaseFiles }: SuiteChange): Written {
  const { variants } = before;
  const kept = [before.cases].flat().filter((_, at) => !droppedCaseFiles.includes(at));
  return {
    ...before,
    decision: before.decision.retiring ? { ...before.decision, retiring: false } : before.decision,
    entries: before.entries.map((entry, at) => ({ ...entry, ...entries[at] })),
    variants: variants?.with(0, variants[firstVariant]).with(firstVariant, variants[0]),
    cases: addedCaseFile ? [...kept, addedCaseFile] : typeof before.cases === "string" ? before.cases : kept,
  };
}

function valueIn(path: string, text: string): unknown {
  try {
    const [document] = documentsIn(path, text);
    return document?.value;
  } catch {
    return undefined;
  }
}

/** The suite file with this change, and with all else as it was written. */
export async function editSuite(path: string, change: SuiteChange): Promise<Edit> {
  const { text: before, edit } = await readToEdit(path);
  let text = before;
  const apply = (key: string, splices: (value: Located) => Splice[]): void => {
    const value = memberOf(locateYaml(text), key);
    if (value) text = applySplices(text, splices(value));
  };

  const { entries, firstVariant, addedCaseFile, droppedCaseFiles } = change;
  apply("entries", ({ items = [] }) => items.flatMap((entry, at) => setMembers(text, entry, entries[at] ?? {})));
  // It was the old incumbent that was going away.
  apply("decision", (decision) => {
    const retiring = memberOf(decision, "retiring");
    return retiring ? [{ ...retiring, text: "false" }] : [];
  });
  if (firstVariant > 0) apply("variants", (variants) => swapItems(text, variants, 0, firstVariant));
  if (addedCaseFile) {
    const item = spell(addedCaseFile, text.trimStart().startsWith("{"));
    apply("cases", (cases) =>
      cases.items
        ? appendItem(text, cases, item)
        : [{ ...cases, text: `[${text.slice(cases.start, cases.end)}, ${item}]` }],
    );
  }
  apply("cases", (cases) => removeItems(text, cases, (at) => droppedCaseFiles.includes(at)));

  const written = valueIn(path, before) as Written | undefined;
  if (written && canonical(valueIn(path, text)) === canonical(meant(written, change))) return edit(text);
  const advice = "Spell out any anchors in `entries`, `variants` and `cases`, and try again. Nothing was written.";
  throw new FileError(path, undefined, `This file cannot be edited without changing something else in it. ${advice}`);
}
