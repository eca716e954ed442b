import { withCommandsRestored } from "../markup.ts";
import { type Marked, markedIn } from "./marks.ts";
import { lastSentenceOf, stressedIn, unmarkedIn } from "./prose.ts";
import { isWithin } from "./rational.ts";
import { type Quantity, quantitiesIn } from "./read.ts";
import { concludesIn, takesBack } from "./second-thoughts.ts";

/** A model that misses its stop goes on to set itself further questions, whose answers are not this one's. */
function ownPartOf(reply: string): string {
  const text = withCommandsRestored(reply);
  const head = text.slice(0, Math.max(0, text.search(/^[#* ]{0,6}(?:Question|Q|Problem)\*{0,2}:/m)));
  return markedIn(head).length > 0 ? head : text;
}

function standsBy(text: string, { end, mayBeStep, read }: Marked): boolean {
  const rest = text.slice(end);
  if (takesBack(rest)) return false;
  if (!mayBeStep || !concludesIn(rest)) return true;
  const marked = read()?.value;
  return quantitiesIn(lastSentenceOf(rest)).some(({ value }) => value && marked && isWithin(value, marked));
}

/** The last number that a reply marks as its answer and stands by, or else its last result or number. */
export function answerIn(reply: string): Quantity | undefined {
  const text = ownPartOf(reply);
  const marked = markedIn(text).find((each) => standsBy(text, each));
  return marked ? marked.read() : unmarkedIn(text);
}

/** Where else its answer may be: marked but taken back, concluded after the mark, or stressed. */
export function offeredIn(reply: string): Quantity[] {
  const text = ownPartOf(reply);
  const marks = markedIn(text);
  const concluded = marks[0] && concludesIn(text.slice(marks[0].end)) ? unmarkedIn(text) : undefined;
  return [...marks.map(({ read }) => read()), concluded, ...stressedIn(text)].flatMap((one) => one ?? []);
}
