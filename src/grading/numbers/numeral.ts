import { over, plus, type Rational, rationalOf, tenTo, times } from "./rational.ts";

/** Digits with all the marks among them, so that what fits no convention is refused whole. */
const DIGITS = String.raw`(?:\d{1,3}(?:[ _]\d{3}){1,20}(?![\d/])|\d+|(?<![\p{L}\d.)])(?=\.\d))(?:[.,']\d+){0,400}`;

/** A decimal, a fraction or a mixed number, and any power of ten. It finds them in a text in plain notation. */
export const NUMERAL = new RegExp(
  String.raw`10\^(?<alone>[-+]?\d+)(?![.,]\d)|(?:(?<whole>\d+)(?: and | |-)(?=\d{1,3}/\d))?(?<top>${DIGITS})(?: ?/ ?(?<bottom>${DIGITS}))?(?:[eE](?<power>[-+]?\d+)| ?[×x*·] ?10\^(?<tens>[-+]?\d+)(?![.,]\d)|:00(?![\d:]))?`,
  "gu",
);

/** Groups of three, or India's lakhs. The first that fits is taken, so 1,250 is 1250 and 1.250 is 1.25. */
const CONVENTIONS = [
  /^(?<whole>\d*)(?:\.(?<fraction>\d+))?$/,
  /^(?<whole>[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(?<fraction>\d+))?$/,
  /^(?<whole>\d{1,3}(?:[ '_]\d{3})+)(?:[.,](?<fraction>\d+))?$/,
  /^(?<whole>[1-9]\d{0,2}(?:\.\d{3})+|\d+)(?:,(?<fraction>\d+))?$/,
];

function decimalOf(digits: string, conventions: RegExp[]): Rational | undefined {
  const { whole, fraction = "0" } = conventions.map((each) => each.exec(digits)?.groups).find(Boolean) ?? {};
  return whole === undefined ? undefined : rationalOf(`${whole.replace(/\D/g, "")}.${fraction}`);
}

/** Undefined where it is no number, such as 1.2.3 or 1/0. With `decimalComma`, 1,250 is 1.25 and 1.250 is 1250. */
export function numeralValue(match: RegExpExecArray, decimalComma = false): Rational | undefined {
  const conventions = decimalComma ? CONVENTIONS.toReversed() : CONVENTIONS;
  const {
    alone,
    whole = "0",
    top = "1",
    bottom = "1",
    power = match.groups?.tens ?? alone ?? "0",
  } = match.groups ?? {};
  const [units, dividend, divisor] = [whole, top, bottom].map((digits) => decimalOf(digits, conventions));
  const part = dividend && divisor && over(dividend, divisor);
  if (!units || !part || Math.abs(Number(power)) > 9999) return undefined;
  // "3 5/2" is two numbers, or a slip.
  if (whole !== "0" && part.top >= part.bottom) return undefined;
  return times(plus(units, part), tenTo(Number(power)));
}
