import { isInAccountingBrackets, isLabel, isTerm, leadOf } from "./context.ts";
import { plainNotation } from "./notation.ts";
import { NUMERAL, numeralValue } from "./numeral.ts";
import { areParts, areSeveral, mayRestate } from "./pairs.ts";
import { isBelow, isWithin, negated, plus, type Rational, tenTo, times } from "./rational.ts";
import { scaleAt } from "./scales.ts";

export interface Quantity {
  /** As the text has it, in plain notation. */
  written: string;
  /** Undefined where it cannot be read with confidence. */
  value: Rational | undefined;
  /** The same in another form that the text gives beside it: the 25 of "0.25 (or 25%)". */
  restated?: Rational;
  /** What it may have meant instead: 0.5 for 50%, 1.2 for 1.2 million, 1250 for 1.250. */
  otherwise: Rational[];
}

/** A quantity in its place. */
interface Placed extends Quantity {
  start: number;
  end: number;
  power: number;
  isPercent: boolean;
  /** What follows its first number. */
  after: string;
}

/** How far around its digits a number's meaning is looked for. */
const CONTEXT_CHARS = 48;
/** Only the end of a text is read closely, which bounds the work on one that is all digits. */
const MOST_NUMERALS = 200;
const HALF: Rational = { top: 1n, bottom: 2n };

function placed(text: string, match: RegExpExecArray): Placed | undefined {
  const [start, digitsEnd] = [match.index, match.index + match[0].length];
  const following = text.slice(digitsEnd, digitsEnd + CONTEXT_CHARS);
  const lead = leadOf(text.slice(Math.max(0, start - CONTEXT_CHARS), start), following);
  if (isLabel(lead)) return undefined;

  const inner = scaleAt(following, lead.isMoney || /\p{Sc}\($/u.test(lead.before));
  const after = following.slice(inner.length);
  // "(2)" is a label, and "(2,5)" a pair.
  const isAmount = lead.isMoney || inner.power > 0 || /\p{Sc}\($/u.test(lead.before) || /\d{3}|\./.test(match[0]);
  const isLoss = isAmount && !lead.isNegative && isInAccountingBrackets(lead.before, after);
  const outer = isLoss ? scaleAt(after.replace(/^[^)]*\)/, ""), true).power : 0;
  const isPair = /[([{]$/.test(lead.before) && /^\d+,\d\d?$/.test(match[0]) && /^[)\]}]/.test(after);

  const signed = (size: Rational): Rational => (lead.isNegative || isLoss ? negated(size) : size);
  const scaled = (size: Rational): Rational => times(signed(size), tenTo(inner.power + outer));
  const size = isPair || isTerm(lead, after) ? undefined : numeralValue(match);
  const isPercent = /^ ?(?:%|per ?cent)/.test(after);
  const sign = lead.isNegative || isLoss ? "-" : "";
  return {
    written: sign + match[0] + following.slice(0, inner.length),
    value: size && scaled(size),
    otherwise: size
      ? [
          signed(size),
          scaled(numeralValue(match, true) ?? size),
          ...(isPercent ? [times(signed(size), tenTo(-2))] : []),
          ...(/\($/.test(lead.before) && after.startsWith(")") ? [negated(scaled(size))] : []),
        ]
      : [],
    start,
    end: digitsEnd + inner.length,
    power: inner.power,
    isPercent,
    after,
  };
}

/** One is the other as a percentage, to the nearest point. */
function isSameShare(first: Placed, second: Placed): boolean {
  const [a, b] = [first, second].map(({ value, isPercent }) => value && times(value, tenTo(isPercent ? 0 : 2)));
  return first.isPercent !== second.isPercent && a !== undefined && b !== undefined && isWithin(a, b, HALF);
}

/** The two as one quantity, if they are: 1億2000万 and "2 lakh 50 thousand" are sums, and "3 or 5" has no one value. */
function joined(text: string, first: Placed, second: Placed): Placed | undefined {
  const between = text.slice(first.end, second.start);
  const both = {
    ...second,
    start: first.start,
    after: first.after,
    written: first.written + between + second.written.replace(/^-/, ""),
  };
  const [a, b] = [first.value, second.value];
  if (first.power > 0 && (between === "" || between === "零" || (between === " " && second.power > 0))) {
    // 3万5 is said for 35,000, and could be read as 30,005.
    const isPlain = second.power > 0 || between !== "" || first.power === 1 || second.written.length > 1;
    const fits = a && b && isPlain && b.top >= 0n && isBelow(b, tenTo(first.power));
    if (fits) return { ...both, value: plus(a, a.top < 0n ? negated(b) : b), otherwise: [] };
    // In 3千5百万, the last scale covers all.
    return { ...both, value: undefined, otherwise: [] };
  }
  const around = {
    before: text.slice(Math.max(0, first.start - CONTEXT_CHARS), first.start),
    between,
    after: second.after,
  };
  if (between.length > CONTEXT_CHARS) return undefined;
  if (mayRestate(around) && isSameShare(first, second)) return { ...first, end: second.end, restated: b };
  const agree = a && [b, ...second.otherwise].some((one) => one && isWithin(a, one));
  // A fraction is often given again as a rounded decimal.
  const isRepeated =
    agree || (first.written.includes("/") !== second.written.includes("/") && /or|,|and/.test(between));
  return areParts(around, second.written) || (areSeveral(around) && !isRepeated)
    ? { ...both, value: undefined, restated: undefined, otherwise: [] }
    : undefined;
}

/** The last numbers of a text, in order. Those within a name or a unit are not among them. */
export function quantitiesIn(reply: string, most = MOST_NUMERALS): Quantity[] {
  const text = plainNotation(reply);
  const matches: RegExpExecArray[] = [];
  for (const match of text.matchAll(NUMERAL)) {
    if (matches.push(match) === 2 * MOST_NUMERALS) matches.splice(0, MOST_NUMERALS);
  }
  const found: Placed[] = [];
  for (const match of matches.slice(-MOST_NUMERALS).reverse()) {
    const quantity = placed(text, match);
    if (!quantity) continue;
    const whole = found[0] && joined(text, quantity, found[0]);
    if (whole) found[0] = whole;
    else if (found.length === most) break;
    else found.unshift(quantity);
  }
  return found;
}
