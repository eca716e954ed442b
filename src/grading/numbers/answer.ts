import { withCommandsRestored } from "../markup.ts";
import { type Quantity, quantitiesIn } from "./read.ts";

/** An answer that a reply marks as such. */
interface Marked {
  /** Undefined if it holds no number. */
  read(): Quantity | undefined;
  end: number;
  /** Words that put it in doubt, if they come after it and a number comes after them. */
  doubt: RegExp;
}

const TAKEN_BACK = /\b(?:wait|hmm|oops|actually|correction|mistake|error|wrong|incorrect|instead|should be|sorry)\b/i;
/** A box may hold a step on the way. */
const CONCLUDES = new RegExp(`${TAKEN_BACK.source}|\\b(?:so|therefore|thus|hence|final answer)\\b`, "i");
/** Mere words are the weakest mark: the reply may have answered first, and then reasoned its way elsewhere. */
const GOES_ON = new RegExp(
  `${CONCLUDES.source}|\\b(?:but|however|then|no|or|total|maybe|re-?(?:check|comput|calculat)\\w*)\\b`,
  "i",
);

const lastIn = (text: string): Quantity | undefined => quantitiesIn(text, 1)[0];

function lastMatch(text: string, pattern: RegExp): RegExpExecArray | undefined {
  let last: RegExpExecArray | undefined;
  for (const match of text.matchAll(pattern)) last = match;
  return last;
}

function boxed(text: string): Marked | undefined {
  const at = text.lastIndexOf("\\boxed{");
  // Boxes side by side are a list.
  if (at < 0 || /\}[\s$\\)]*(?:,|or|and)[\s$\\(]*$/.test(text.slice(Math.max(0, at - 20), at))) return undefined;
  const start = at + "\\boxed{".length;
  let depth = 1;
  for (const { 0: brace, index } of text.slice(start).matchAll(/[{}]/g)) {
    depth += brace === "{" ? 1 : -1;
    if (depth > 0) continue;
    const [inside, end] = [text.slice(start, start + index), start + index + 1];
    // A scale word may follow the box. Within it, a minus sign is never a bullet, and 5! is a product.
    const unit = /^[^\d\n.,:;("]*/.exec(text.slice(end, end + 30))?.[0];
    return inside.trim()
      ? { end, doubt: CONCLUDES, read: () => lastIn(`= ${inside.replace(/(?<=\d)!/g, "×")}${unit}`) }
      : undefined;
  }
  return undefined;
}

const FIELD =
  /"(?:final[_ ]?)?answer"\s{0,9}:\s{0,9}(?:"((?:[^"\\]|\\[\s\S]){1,2000})"|(-?\d[^\n"}]{0,200}))|<answer>([^<]{1,2000})<\/answer>|^#### ?([-$]{0,2}[\d,.]{1,40}) *$/gim;

function inField(text: string): Marked | undefined {
  const match = lastMatch(text, FIELD);
  const inside = match?.slice(1).join("") ?? "";
  return match && { end: match.index + match[0].length, doubt: TAKEN_BACK, read: () => lastIn(inside) };
}

/** The words, a number straight after them that starts no list, and the rest of its sentence. */
const PHRASE =
  /(?:\b(?:the|my|final|correct) answer is:?|(?:^|\bfinal |[.*#] ?)answer\**:)[\s*]{0,9}(?!1[.)] )((?:about |approximately )?[^\p{L}\d\n]{0,6}\d(?:[^\n.]|\.(?!\s)){0,300})/gimu;

/** In "the answer is 6 + 7 = 13", the first number only starts the working. */
const WORKING = /[=≈]|\d%? (?:of|times|plus|minus|(?:more|less) than|\w+ed by) \W?\d/;

function announced(text: string): Marked | undefined {
  const match = lastMatch(text, PHRASE);
  const sentence = match?.[1] ?? "";
  if (!match || WORKING.test(sentence.replace(/ \(.*/, ""))) return undefined;
  const first = quantitiesIn(sentence)[0];
  const end = match.index + match[0].length - sentence.length + sentence.search(/(?<=\d)(?![\d.,])/);
  return first?.value && { end, doubt: GOES_ON, read: () => first };
}

const markedIn = (text: string): Marked[] =>
  [boxed, inField, announced].flatMap((find) => find(text) ?? []).sort((a, b) => b.end - a.end);

const lastSentenceOf = (text: string): string =>
  text
    .slice(-2000)
    .split(/\n|\. /)
    .findLast((each) => /\d/.test(each))
    ?.slice(-300) ?? "";

/** A number and its unit, and then a phrase that only qualifies it: "48 hours for 5 people", "18 (9 × 2)". */
const QUALIFIED =
  /^(\D*\d[^=]*?)(?: \([^=]*\)\W*$| (?:for|in|over|if|after|when|with|to|on|by|than|out of|every|during) [^=]*$)/;

const NEW_CLAUSE = /[,;:] |\b(?:and|is|are|was|equals|get|leav\w+|giv\w+|mak\w+)\b/;

/** What the last sentence works out, if the numbers after that only qualify it. */
function resultIn(text: string): Quantity | undefined {
  const [working, result = ""] = lastSentenceOf(text).split("=").slice(-2);
  if (!/\d.*[-+*/×÷x\\].*\d/.test(working ?? "") || GOES_ON.test(result) || NEW_CLAUSE.test(result)) return undefined;
  const head = QUALIFIED.exec(result)?.[1];
  const [only, second] = quantitiesIn(head ?? "", 2);
  return second ? undefined : only;
}

/** The last number that a reply marks as its answer and stands by, or else its last result or number. */
export function answerIn(reply: string): Quantity | undefined {
  const text = withCommandsRestored(reply);
  const marked = markedIn(text).find(({ end, doubt }) => {
    const after = text.slice(end);
    const at = after.search(doubt);
    return at < 0 || !lastIn(after.slice(at));
  });
  return marked ? marked.read() : (resultIn(text) ?? lastIn(text));
}

/** Where else its answer may be: marked but in doubt, in bold, or before a closing phrase such as "for 3 months". */
export function offeredIn(reply: string): Quantity[] {
  const text = withCommandsRestored(reply);
  const sentence = lastSentenceOf(text);
  const bold = lastMatch(sentence, /\*\*[^*]{1,100}\*\*/g)?.[0];
  const head = QUALIFIED.exec(sentence.split("=").at(-1) ?? "")?.[1];
  return [...markedIn(text).map(({ read }) => read()), lastIn(bold ?? ""), lastIn(head ?? "")].flatMap(
    (one) => one ?? [],
  );
}
