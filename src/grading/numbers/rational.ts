/** An exact number, since in binary 1.1 − 1 is a shade over 0.1 and long integers run together. */
export interface Rational {
  top: bigint;
  /** Above zero. */
  bottom: bigint;
}

/** Beyond these, a short reply could ask for a vast integer. */
const DECIMAL = /^(-?)(\d{0,1000})(?:\.(\d{1,1000}))?(?:e([-+]?\d{1,4}))?$/i;

export const tenTo = (power: number): Rational =>
  power < 0 ? { top: 1n, bottom: 10n ** BigInt(-power) } : { top: 10n ** BigInt(power), bottom: 1n };

export const times = (a: Rational, b: Rational): Rational => ({ top: a.top * b.top, bottom: a.bottom * b.bottom });

export const plus = (a: Rational, b: Rational): Rational => ({
  top: a.top * b.bottom + b.top * a.bottom,
  bottom: a.bottom * b.bottom,
});

export const negated = ({ top, bottom }: Rational): Rational => ({ top: -top, bottom });

/** Undefined unless the divisor is above zero. */
export const over = (a: Rational, b: Rational): Rational | undefined =>
  b.top > 0n ? times(a, { top: b.bottom, bottom: b.top }) : undefined;

export const isBelow = (a: Rational, b: Rational): boolean => a.top * b.bottom < b.top * a.bottom;

export const isWithin = (a: Rational, b: Rational, tolerance: Rational = { top: 0n, bottom: 1n }): boolean =>
  !isBelow(plus(a, tolerance), b) && !isBelow(plus(b, tolerance), a);

/** From a number as JSON or JavaScript writes it. */
export function rationalOf(decimal: string | number): Rational | undefined {
  const [, sign, whole = "", fraction = "", power = 0] = DECIMAL.exec(String(decimal)) ?? [];
  if (whole + fraction === "") return undefined;
  return times({ top: BigInt(sign + whole + fraction), bottom: 1n }, tenTo(Number(power) - fraction.length));
}
