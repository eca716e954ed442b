import { type Quantity, quantitiesIn } from "./read.ts";

export const lastIn = (text: string): Quantity | undefined => quantitiesIn(text, 1)[0];

export const lastSentenceOf = (text: string): string =>
  text
    .slice(-2000)
    .split(/\n|\. /)
    .findLast((each) => /\d/.test(each))
    ?.slice(-300) ?? "";

/** A number and its unit, and then a phrase that only qualifies it: "48 hours for 5 people", "18 (9 × 2)". */
const QUALIFIED =
  /^(\D*\d[^=]*?)(?: \([^=]*\)\W*$| (?:for|in|over|if|after|when|with|to|on|by|than|out of|every|during) [^=]*$)/;

const NEW_CLAUSE =
  /[,;:] |\b(?:and|or|but|so|then|thus|total|instead|is|are|was|should|equals|get|leav\w+|giv\w+|mak\w+)\b/;

/** What the last sentence works out, if the numbers after that only qualify it. */
function resultIn(text: string): Quantity | undefined {
  const [working, result = ""] = lastSentenceOf(text).split("=").slice(-2);
  if (!/\d.*[-+*/×÷x\\].*\d/.test(working ?? "") || NEW_CLAUSE.test(result)) return undefined;
  const head = QUALIFIED.exec(result)?.[1];
  const [only, second] = quantitiesIn(head ?? "", 2);
  return second ? undefined : only;
}

/** The answer of a text that marks none. */
export const unmarkedIn = (text: string): Quantity | undefined => resultIn(text) ?? lastIn(text);

/** What its last sentence has in bold, or before a closing phrase such as "for 3 months". */
export function stressedIn(text: string): (Quantity | undefined)[] {
  const sentence = lastSentenceOf(text);
  const bold = sentence.match(/\*\*[^*]{1,100}\*\*/g)?.at(-1);
  const head = QUALIFIED.exec(sentence.split("=").at(-1) ?? "")?.[1];
  return [lastIn(bold ?? ""), lastIn(head ?? "")];
}
