import { fold, isFields, keyOf } from "../../core/fields.ts";
import type { Case } from "../../suite/case.ts";
import { variable } from "../../text/template.ts";
import { LOGGED_ANSWER } from "../migrate/traffic.ts";

// What a case file's columns hold, going by their names. Lists have the likeliest name first, and patterns are of
// folded names.

const QUESTIONS = ["question", "prompt", "query", "problem", "instruction", "user_input"];
/** These hold something to work on, and do not say what to do with it. */
const MATERIALS = ["message", "text", "sentence", "utterance", "review"];
const TELLING_INPUT = /^(?!system).+[ _-](question|prompt|query|input|message|text)$/i;

const TRUTHS = ["expected_output", "expected_answer", "correct_answer", "ground_truth", "reference", "gold"];
const TELLING_TRUTH = /^(correct|expected|gold|reference|true)[ _-]/i;
/** These say that they hold the truth. A `reference` may be a source, and a `target` what the text is about. */
const CLAIMS_TRUTH = /^(expected|ideal|correct|ground|gold|true)/;
/** A data set has its truth under these. A log has what the model said, or someone's opinion of that. */
const ANSWERS = ["answer", "answers", "answer_key", "label"];

/** Beside a question, these only sort the cases. */
const CLASSES = ["intent", "category", "class", "sentiment"];

const SYSTEM = /^system(prompt|message|instructions?)?$/;
const INSTRUCTION = /^instructions?$/;
const CONTEXT = /^(context|passage|paragraph|article|document|story|premise|background|table|schema)s?$/;
const FOLLOW_UP = /^(question|query|hypothesis)$/;
const CHOICES = /^(choices|options)$/;
const CHOICE = /^(?:choice|option)?([a-j])$/;

/** A row that has one of these records a call. */
const CALL_RECORD =
  /^(model(name|id|version)?|llm|provider|usage|latency\w*|\w+tokens|(finish|stop)reason|(request|trace|span|run)id|temperature|cost(usd)?)$/;
const TIME = /^(@?timestamp|ts|created(at)?)$/;

/** They describe a case, or explain its answer. Any other column may be part of the question. */
const REMARK =
  /^(|#|no|nr|n|row|number|unnamed.*|__.*|idx|index|u?uid|qid|key|metadata|notes?|comments?|remarks?|tags?|(sub)?category|domain|difficulty|level|priority|severity|status|owner|author|annotator|reviewer|labelledby|dataset|split|version|channel|updated(at)?|weight|incident|fix|explanation|rationale|reasoning|solution|canary)$/;
/** These are remarks where they are short and repeat. A mail's `subject` is not. */
const TAG = /^(type|topic|subject|source)$/;
const LONGEST_TAG = 40;
const isId = (name: string): boolean => /(^|[ _-])(id|Id|ID)$|[a-z]I[dD]$/.test(name);

export interface CaseColumns {
  /** Set only where the cases lack that field under its own name. */
  input?: string;
  expected?: string;
  /** Columns that could each be `expected`, and differ. */
  rivals: string[];
  /** They may hold a model's replies, so none is taken for the truth. */
  replies: string[];
  /** A column that shows the file to be a log of calls. */
  logMark?: string;
  /** The further parts of the question. */
  system?: string;
  before: string[];
  after: string[];
  choices?: string;
  /** One column for each choice, by its letter. */
  lettered: [letter: string, column: string][];
  remarks: string[];
  /** Not sent, and not known to be remarks. */
  unknown: string[];
}

export const isMaterial = (column: string): boolean => MATERIALS.some((name) => fold(column).endsWith(name));

function holdsTags(cases: Case[], name: string): boolean {
  const values = new Set(cases.map(({ vars }) => String(vars?.[name] ?? "")));
  return values.size <= cases.length / 2 && [...values].every(({ length }) => length <= LONGEST_TAG);
}

function rivalsAmong(cases: Case[], names: string[]): string[] {
  const claiming = names.filter((name) => CLAIMS_TRUTH.test(fold(name)));
  const rivals = claiming.length > 0 ? claiming : names;
  const differ = (each: Case): boolean =>
    new Set(rivals.flatMap((name) => variable(name, each)?.trim() ?? [])).size > 1;
  return cases.some(differ) ? rivals : [];
}

/** Gives each column of the cases, read with no `columns`, one role. */
export function sortColumns(cases: Case[]): CaseColumns {
  const left = new Set(cases.flatMap(({ vars }) => Object.keys(vars ?? {})));
  const notes = new Set(cases.flatMap(({ vars }) => (isFields(vars?.metadata) ? Object.keys(vars.metadata) : [])));
  const named = Object.fromEntries([...left].map((name) => [name, true]));
  const matching = (pattern: RegExp): string[] => [...left].filter((name) => pattern.test(fold(name)));
  const takeAll = (names: string[]): string[] => names.filter((name) => left.delete(name));
  const take = (names: string[]): string | undefined =>
    names.map((name) => keyOf(named, name)).find((name) => name !== undefined && left.delete(name));
  const sole = (pattern: RegExp, but?: RegExp): string[] => {
    const found = [...left].filter((name) => pattern.test(name) && !isId(name) && !but?.test(name));
    return found.length === 1 ? found : [];
  };
  // A row in Inspect's shape has its choices lettered at the end of its `input`, which may be all there is of that.
  const inputs = cases.flatMap((each) => variable("input", { ...each, vars: {} }) ?? []);
  const hasChoices = keyOf(named, "target") !== undefined && inputs.some((text) => /(^|\n\n)A\) /.test(text));
  const hasInput = inputs.some((text) => !(hasChoices && text.startsWith("A) ")));
  const hasExpected = cases.some(({ expected }) => expected !== undefined);

  const aliases = takeAll(matching(/^(ideal|target)$/));
  const [callMark] = matching(CALL_RECORD);
  const logMark = callMark ?? matching(TIME)[0];
  const replies = takeAll(matching(LOGGED_ANSWER).filter((name) => fold(name) !== "answer"));
  const input = hasInput ? undefined : take([...QUESTIONS, ...MATERIALS, ...sole(TELLING_INPUT, TELLING_TRUTH)]);
  const truth = hasExpected ? undefined : take([...TRUTHS, ...sole(TELLING_TRUTH)]);
  const present = (names: string[]): string[] => names.filter((name) => keyOf(named, name) !== undefined);
  const answers = present(ANSWERS);
  const candidates = answers.length || !input || !isMaterial(input) ? answers : present(CLASSES);
  // Beside a reply, a label may be the verdict on it. A time alone casts doubt on an `answer`, and none on a label.
  const verdicts = replies.some((name) => !/label|predict/.test(fold(name))) || answers.includes("answer");
  const doubtful = (name: string): boolean =>
    name.startsWith("answer") ? logMark !== undefined || answers.includes("label") : callMark !== undefined || verdicts;
  const expected = hasExpected ? undefined : (truth ?? take(candidates.filter((name) => !doubtful(name))));
  const chosen = expected ?? (hasExpected ? (aliases[0] ?? "expected") : undefined);
  const others = [...aliases, ...present([...TRUTHS, ...ANSWERS]).flatMap((name) => keyOf(named, name) ?? [])];
  const rivals = chosen ? rivalsAmong(cases, [...new Set([chosen, ...others.filter((name) => !notes.has(name))])]) : [];
  replies.push(...takeAll(answers.flatMap((name) => keyOf(named, name) ?? [])));

  if (hasChoices) takeAll(matching(/^choices$/));
  const letters = matching(CHOICE).map((name): [string, string] => [fold(name).slice(-1).toUpperCase(), name]);
  const lettered = ["A", "B"].every((first) => letters.some(([letter]) => letter === first)) ? letters.sort() : [];
  takeAll(lettered.map(([, name]) => name));
  const parts = {
    system: take(matching(SYSTEM)),
    before: takeAll([...matching(INSTRUCTION), ...matching(CONTEXT)]),
    after: takeAll(matching(FOLLOW_UP)),
    choices: take(matching(CHOICES)),
  };
  const remarks = takeAll([
    ...[REMARK, CALL_RECORD, TIME].flatMap(matching),
    ...matching(TAG).filter((name) => holdsTags(cases, name)),
    ...[...left].filter((name) => isId(name) || notes.has(name)),
    // promptfoo's name for a test.
    ...(cases.every(({ graders }) => graders) ? matching(/^description$/) : []),
  ]);
  return {
    input,
    expected: rivals.length > 0 ? undefined : expected,
    rivals,
    replies,
    logMark,
    ...parts,
    lettered,
    remarks,
    unknown: [...left],
  };
}
