import { CURRENCY } from "./context.ts";
import { plainNotation } from "./notation.ts";
import { lastIn } from "./prose.ts";
import { type Quantity, quantitiesIn } from "./read.ts";

/** An answer that a reply marks as such. */
export interface Marked {
  /** Undefined if it holds no number. */
  read(): Quantity | undefined;
  /** Where the reply goes on from it. */
  end: number;
  /** It stands in a sentence that may be only the first of the working. */
  mayBeStep?: boolean;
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
    if (!inside.trim()) return undefined;
    // A scale word may follow the box. Within it, a minus sign is never a bullet, and 5! and 2p are products.
    const unit = /^[^\d\n.,:;("]*/.exec(text.slice(end, end + 30))?.[0];
    const formula = inside.replace(/(?<=\d)(?:!(?! ?[-+*/])| ?(?=[acefijnp-rt-z](?![a-zA-Z\d])))/g, "×");
    const mayBeStep = /\b(?:First|Next|Step \d)\b[^.\n]*$/.test(text.slice(Math.max(0, at - 100), at));
    return { end, mayBeStep, read: () => lastIn(`= ${formula}${unit}`) };
  }
  return undefined;
}

const HEDGE = "(?:[Aa]bout|[Aa]pproximately|[Aa]round|[Rr]oughly|[Ee]xactly|[Nn]egative|[Bb]etween|[Ee]ither) ";
const OPENS_WITH_NUMBER = new RegExp(String.raw`^(?:${HEDGE})?[^\p{L}\d]{0,6}(?:${CURRENCY}[^\p{L}\d]{0,4})?\d`, "u");

/** In "6 + 7 = 13", the first number only starts the working. */
const WORKING = /=|\d%? (?:of|times|plus|minus|(?:more|less) than|\w+ed by) \W?\d/;

/** The number that a statement of the answer opens with, unless it goes on to work out another. */
function openingOf(statement: string): Quantity | undefined {
  const plain = plainNotation(statement);
  const [first, second] = quantitiesIn(statement);
  const isWorking =
    WORKING.test(plain.replace(/^\W*=| \(.*/g, "")) || (second && !first?.value && /=|\b(?:is|equals)\b/.test(plain));
  return OPENS_WITH_NUMBER.test(plain) && !isWorking ? first : undefined;
}

/** What follows only sets the scene: "She pays $255 a month for 3 months". */
const CIRCUMSTANCE = / (?:\(|(?:for|in|if|when|after|during|by|to|with|from|than) )/g;

/** Of a text that holds the answer and nothing else, though perhaps as a sentence. */
function statedIn(statement: string): Quantity | undefined {
  const heads = [...statement.matchAll(CIRCUMSTANCE)].map(({ index }) => statement.slice(0, index));
  const head = heads.find((each) => /\d/.test(each));
  const goesOn = /=|\b(?:is|are|was|be|total of) \W?\d/.test(
    statement.slice(head?.length).replace(/ (?:if|when) .*/, ""),
  );
  const [only, second] = head && !goesOn && !/^(?:After|In|If|For|With|At|On)\b/.test(head) ? quantitiesIn(head) : [];
  const isWhole = only && !second && quantitiesIn(statement)[0]?.value;
  return openingOf(statement) ?? (isWhole ? only : lastIn(statement));
}

const FIELD =
  /"(?:final[_ ]?)?answer"\s{0,9}:\s{0,9}(?:"((?:[^"\\]|\\[\s\S]){1,2000})"|(null|-?\d[^\n"}]{0,200}))|<answer>([^<]{1,2000})<\/answer>|^#### ?([-$]{0,2}[\d,.]{1,40}) *$/gim;

function inField(text: string): Marked | undefined {
  const match = [...text.matchAll(FIELD)].at(-1);
  return match && { end: match.index + match[0].length, read: () => statedIn(match.slice(1).join("")) };
}

/** The words, and the rest of their sentence. A list that follows them is the working. */
const PHRASE =
  /(?:\b(?:the|my|final|correct) answer is:?|\bfinal answer\**:|(?<label>^|[.*#] ?)answer\**:)(?=(?<gap>[\s*]{0,9})(?![\s*]|1[.)] )(?<sentence>(?:[^\n.]|\.(?!\s)|(?<=\bRs)\.){1,300}))/gim;
/** Each costs a close reading. */
const MOST_PHRASES = 20;
const EXPLANATION = /^\.?\s*\n[\s*#]*(?:explanation|reasoning|rationale|justification|working)\b/i;

function announcedAt(text: string, { 0: words, index, groups = {} }: RegExpExecArray): Marked | undefined {
  const { label, gap = "", sentence = "" } = groups;
  const end = index + words.length + gap.length;
  if (/\p{Nd}/u.test(sentence) && EXPLANATION.test(text.slice(end + sentence.length, end + sentence.length + 40))) {
    return { end, read: () => statedIn(sentence) };
  }
  const first = openingOf(sentence);
  // "Answer:" also heads a whole solution, which may open with a number.
  return first && { end, mayBeStep: label !== undefined && /(?: \S+){3}/.test(sentence), read: () => first };
}

function announced(text: string): Marked | undefined {
  const matches = [...text.matchAll(PHRASE)].slice(-MOST_PHRASES);
  return matches.map((match) => announcedAt(text, match)).findLast(Boolean);
}

/** The last mark of each kind, the latest first. */
export const markedIn = (text: string): Marked[] =>
  [boxed, inField, announced].flatMap((find) => find(text) ?? []).sort((a, b) => b.end - a.end);
