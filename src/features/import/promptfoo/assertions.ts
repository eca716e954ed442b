import type { Fields } from "../../../core/fields.ts";
import { isFields } from "../../../core/fields.ts";
import { asksJudge, type Grader } from "../../../grading/grader.ts";
import { comparesText, isWeightless, toGraders } from "../../../suite/load/promptfoo-assertion.ts";
import type { Notes } from "../notes.ts";
import { type ConfigFiles, isFileRef, isOpaque } from "./files.ts";

/** Turns a config's assertions into graders, and gathers the grading providers that they name. */
export class Assertions {
  readonly judges: unknown[] = [];

  /** `parsed` says whether promptfoo parses the providers' replies before it checks them. */
  constructor(
    private readonly config: Fields,
    private readonly parsed: boolean,
    private readonly files: ConfigFiles,
    private readonly notes: Notes,
  ) {}

  /** The assertions that can fail a test, taken out of their sets and files. */
  async read(source: unknown, place: string, inSet = false): Promise<Fields[]> {
    const assertions: Fields[] = [];
    for (const item of await this.files.inline(source)) {
      const assertion = this.#dereference(item);
      const { type, value, weight, threshold } = assertion;
      if (type === "assert-set" && !inSet) {
        this.noteThreshold(threshold, place);
        assertions.push(...(await this.read(assertion.assert, place, true)));
      } else if (isWeightless(assertion)) {
        this.notes.add("lost", "Assertions of weight 0, which could not fail a test.", place);
      } else if (isFileRef(value) && !isOpaque(value)) {
        assertions.push({ ...assertion, value: (await this.files.contents(value))[0] });
      } else assertions.push(assertion);
      if (Number(weight) && Number(weight) !== 1) {
        this.notes.add("lost", "Weights, which change a score and no verdict. See `severity`.", place);
      }
    }
    return assertions;
  }

  graders(assertions: Fields[], vars: Fields, place: string): Grader[] {
    return assertions.flatMap((assertion) => {
      const translation = toGraders(assertion, { vars, parsed: this.parsed });
      if ("unsupported" in translation) {
        const advice = "Give them a grader in its place, or remove them.";
        const effect = `Tests that lost an assertion now pass answers that they should fail. ${advice}`;
        this.notes.addChange(translation.unsupported, effect, place);
        return [];
      }
      for (const difference of translation.differences) {
        this.notes.add("todo", `Check the grader made from \`${assertion.type}\`: ${difference}.`, place);
      }
      if (comparesText(assertion)) {
        const lenient = "`exact` and `contains` would forgive a reply's form.";
        this.notes.add("chosen", `Scripts compare text as strictly as promptfoo does. ${lenient}`);
      }
      if (translation.graders.some(asksJudge)) {
        if (assertion.provider) this.judges.push(assertion.provider);
        this.notes.add("lost", "promptfoo's grading prompts: the judge gets each rubric and says pass or fail.");
      }
      return translation.graders;
    });
  }

  noteThreshold(threshold: unknown, place: string): void {
    if (threshold === undefined || threshold === null) return;
    this.notes.addChange(
      "The threshold on a test's or a set's score.",
      "Tests that passed on their score must now pass every grader. Write one grader that says what is enough.",
      place,
    );
  }

  /** Follows `$ref: "#/assertionTemplates/name"`. */
  #dereference(item: unknown): Fields {
    const keys = isFields(item) && typeof item.$ref === "string" ? item.$ref.split("/") : [];
    const step = (parent: unknown, key: string): unknown => (isFields(parent) ? parent[key] : undefined);
    const assertion = keys[0] === "#" ? keys.slice(1).reduce(step, this.config) : item;
    return isFields(assertion) ? assertion : {};
  }
}
