import type { Interval } from "../core/interval.ts";

/** What stands for a figure that is not known. */
export const UNKNOWN = "–";
const MOST_DECIMALS = 6;

/** 1319 is "1,319". Not `toLocaleString`, whose first call loads locale data and slows every start. */
export const count = (value: number | null): string =>
  value === null ? UNKNOWN : String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ",");

/** "1 case", "1,319 cases". */
export const plural = (value: number, one: string, many = `${one}s`): string =>
  `${count(value)} ${value === 1 ? one : many}`;

/** "a, b and c". */
export const list = (items: string[], last = "and"): string =>
  items.length < 2 ? items.join("") : `${items.slice(0, -1).join(", ")} ${last} ${items.at(-1)}`;

/** A clause as a sentence. It must not begin with a name, whose letter case is the user's. */
export const sentence = (clause: string): string =>
  `${clause.charAt(0).toUpperCase()}${clause.slice(1)}${/[.!?…]$/.test(clause) ? "" : "."}`;

/** In hundredths, with further decimals wherever rounding would put it on a threshold that it is not on. */
function hundredths(fraction: number, thresholds: number[]): string {
  const hides = (text: string): boolean =>
    thresholds.some((limit) => Math.abs(fraction - limit) > 1e-9 && Math.abs(Number(text) - limit * 100) < 1e-9);
  let decimals = 1;
  while (decimals < MOST_DECIMALS && hides((fraction * 100).toFixed(decimals))) decimals++;
  return (fraction * 100).toFixed(decimals);
}

/** 0.8712 is "87.1%". Only 0 and 1 themselves show as 0.0% and 100.0%. */
export const percent = (fraction: number | null, thresholds: number[] = []): string =>
  fraction === null ? UNKNOWN : `${hundredths(fraction, [0, 1, ...thresholds])}%`;

/** A figure that a user set, with no needless decimals: 0.8 is "80%". */
export const setPercent = (fraction: number): string => `${Number((fraction * 100).toPrecision(10))}%`;

/** A difference in points, with its sign and no unit: 0.112 is "+11.2". Pass −margin as a threshold. */
export function points(fraction: number | null, thresholds: number[] = []): string {
  if (fraction === null) return UNKNOWN;
  const text = hundredths(fraction, [0, ...thresholds]);
  if (Number(text) === 0) return "0.0";
  return fraction < 0 ? text.replace("-", "−") : `+${text}`;
}

/** The size of a gap, with its unit and no sign: 0.05 is "5 points", −0.0129 is "1.3 points". */
export function gap(fraction: number): string {
  const size = Number(hundredths(Math.abs(fraction), [0]));
  return `${size} ${size === 1 ? "point" : "points"}`;
}

/** "83.0% to 91.2%". */
export const percentRange = ({ lower, upper }: Interval, thresholds: number[] = []): string =>
  `${percent(lower, thresholds)} to ${percent(upper, thresholds)}`;

/** "+7.0 to +15.1". */
export const pointsRange = ({ lower, upper }: Interval, margin = 0): string =>
  `${points(lower, [-margin])} to ${points(upper, [-margin])}`;

/** An interval's level: 0.98333 is "98.3%". */
export const level = (confidence: number): string => setPercent(Number(confidence.toFixed(confidence > 0.999 ? 5 : 3)));

/** "97.5% interval +7.0 to +15.1". */
export const pointsInterval = (compared: { difference: Interval; confidence: number }, margin = 0): string =>
  `${level(compared.confidence)} interval ${pointsRange(compared.difference, margin)}`;

/** Cents from ten cents up, and two significant digits below: "$1,204.50", "$0.0031". */
export function usd(dollars: number | null): string {
  if (dollars === null) return UNKNOWN;
  const decimals = dollars > 0 && dollars < 0.1 ? Math.min(10, 1 - Math.floor(Math.log10(dollars))) : 2;
  const [whole, fraction] = dollars.toFixed(decimals).split(".");
  return `$${count(Number(whole))}.${fraction}`;
}

/** "$1.25", or "$1.25 billed and $0.10 presumed". */
export const moneyUsed = ({ billedUsd, presumedUsd }: { billedUsd: number; presumedUsd: number }): string =>
  presumedUsd > 0 ? `${usd(billedUsd)} billed and ${usd(presumedUsd)} presumed` : usd(billedUsd);

/** A ratio: "1.35×", "0.042×", "12×". */
export const multiple = (ratio: number | null): string =>
  ratio === null ? UNKNOWN : `${Number(ratio.toPrecision(ratio < 0.99 ? 2 : 3))}×`;

/** "840 ms", "2.4 s". */
export function duration(milliseconds: number | null): string {
  if (milliseconds === null) return UNKNOWN;
  return milliseconds < 999.5 ? `${Math.round(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}
