import type { Fields } from "../../../core/fields.ts";
import { isFields } from "../../../core/fields.ts";
import type { Grader } from "../../../grading/grader.ts";
import { toGraders } from "../../../suite/load/promptfoo-assertion.ts";
import type { Notes } from "../notes.ts";
import { type ConfigFiles, isFileRef, isOpaque } from "./files.ts";

/** Turns a config's assertions into graders, and gathers the grading providers that they name. */
export class Assertions {
  readonly judges: unknown[] = [];

  constructor(
    private readonly config: Fields,
    private readonly files: ConfigFiles,
    private readonly notes: Notes,
  ) {}

  async graders(source: unknown, place: string, inSet = false): Promise<Grader[]> {
    const graders: Grader[] = [];
    for (const item of await this.files.inline(source)) {
      const assertion = this.#dereference(item);
      if (Number(assertion.weight ?? 1) === 0) {
        this.notes.add("lost", "Assertions of weight 0, which could not fail a test.", place);
        continue;
      }
      if (Number(assertion.weight ?? 1) !== 1) {
        this.notes.add("lost", "Weights: a trial passes only if all its graders pass. See `severity`.", place);
      }
      if (assertion.type !== "assert-set" || inSet) graders.push(...(await this.#translate(assertion, place)));
      else {
        if (assertion.threshold !== undefined) this.noteThreshold(place);
        graders.push(...(await this.graders(assertion.assert, place, true)));
      }
    }
    return graders;
  }

  noteThreshold(place: string): void {
    this.notes.add("lost", "The threshold on a test's or a set's score: now every assertion must pass.", place);
  }

  /** Follows `$ref: "#/assertionTemplates/name"`. */
  #dereference(item: unknown): Fields {
    const keys = isFields(item) && typeof item.$ref === "string" ? item.$ref.split("/") : [];
    const step = (parent: unknown, key: string): unknown => (isFields(parent) ? parent[key] : undefined);
    const assertion = keys[0] === "#" ? keys.slice(1).reduce(step, this.config) : item;
    return isFields(assertion) ? assertion : {};
  }

  async #translate(assertion: Fields, place: string): Promise<Grader[]> {
    const { value, type, threshold, provider } = assertion;
    const inFile = isFileRef(value) && !isOpaque(value);
    const translation = toGraders(inFile ? { ...assertion, value: (await this.files.contents(value))[0] } : assertion);
    if ("unsupported" in translation) {
      this.notes.add("lost", translation.unsupported, place);
      const advice = "Give them a grader in its place, or remove them.";
      this.notes.add("todo", `Tests that lost an assertion now pass answers that they should fail. ${advice}`, place);
      return [];
    }
    const uses = (wanted: Grader["type"]): boolean => translation.graders.some((grader) => grader.type === wanted);
    if (uses("exact"))
      this.notes.add("lost", "`equals` becomes `exact`, which ignores space around the answer.", place);
    if (uses("judge")) {
      if (provider) this.judges.push(provider);
      this.notes.add("lost", "promptfoo's grading prompts: the judge gets each rubric and says pass or fail.");
      if (threshold !== undefined) {
        const fate = String(type).endsWith("llm-rubric") ? "it is written into the rubric" : "the judge gives no score";
        this.notes.add("lost", `The threshold of \`${type}\`: ${fate}.`, place);
      }
    }
    return translation.graders;
  }
}
