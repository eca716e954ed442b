import { InputError } from "../../core/errors.ts";

export type DateOrder = "dmy" | "mdy";

const DAY_MS = 86_400_000;
const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const CLOCK = String.raw`(?:(?:T|,? +)(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d(?:[.,]\d+)?))? ?(?<half>[AP]M)?)?`;
const ZONE = String.raw`(?: ?(?:Z|UTC|GMT))?(?: ?(?<sign>[+-])(?<zoneHours>\d\d):?(?<zoneMinutes>\d\d)?)?`;

/** Not `Date.parse`, which guesses the order of day and month, reads the machine's zone, and accepts 30 February. */
const FORMS = [
  String.raw`(?<year>\d{4})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)`,
  String.raw`(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)`,
  String.raw`(?:[a-z]+, )?(?<day>\d\d?)[ -](?<month>[a-z]{3})[a-z]*[ -](?<year>\d{4})`,
  String.raw`(?:[a-z]+, )?(?<month>[a-z]{3})[a-z]* (?<day>\d\d?),? (?<year>\d{4})`,
  String.raw`(?<first>\d\d?)[-/.](?<then>\d\d?)[-/.](?<year>\d{4})`,
].map((date) => new RegExp(`^${date}${CLOCK}${ZONE}$`, "i"));

/** Unix time in seconds, or in thousandths, millionths or billionths of one. */
const UNIX_TIME = /^(\d{10})(?:\.(\d+)|((?:\d{3}){0,3}))$/;

function parse(text: string, order: DateOrder | undefined): { time: number; wholeDay: boolean } {
  const unix = UNIX_TIME.exec(text);
  if (unix) return { time: Number(`${unix[1]}.${unix[2] ?? unix[3]}`) * 1000, wholeDay: false };

  const parts: Record<string, string | undefined> = FORMS.find((form) => form.test(text))?.exec(text)?.groups ?? {};
  if (parts.first && !order) {
    throw new InputError(
      `The date "${text}" does not say whether the day or the month comes first. ` +
        "Add --dates dmy or --dates mdy, or write dates as 2026-11-30.",
    );
  }
  const { first, then, year, hour = "0", minute = "0", second = "0", half, zoneHours = 0, zoneMinutes = 0 } = parts;
  const { day = order === "dmy" ? first : then, month = order === "dmy" ? then : first } = parts;
  const monthIndex = /^\d/.test(month ?? "") ? Number(month) - 1 : MONTHS.indexOf(month?.toLowerCase() ?? "");
  const midnight = new Date(Date.UTC(Number(year), monthIndex, Number(day)));
  if (midnight.getUTCMonth() !== monthIndex || Number(hour) > 24 || Number(minute) > 59) {
    throw new InputError(`"${text.slice(0, 60)}" is not a date. Write it as 2026-11-30 or 2026-11-30T14:05:00Z.`);
  }
  const hours = half ? (Number(hour) % 12) + (half.toUpperCase() === "PM" ? 12 : 0) : Number(hour);
  const zone = (Number(zoneHours) * 60 + Number(zoneMinutes)) * (parts.sign === "-" ? -1 : 1);
  const seconds = (hours * 60 + Number(minute) - zone) * 60 + Number(second.replace(",", "."));
  return { time: midnight.getTime() + seconds * 1000, wholeDay: parts.hour === undefined };
}

/** In milliseconds. A time with no zone is UTC, and a day with no time is its first moment. */
export const startOf = (text: string, order?: DateOrder): number => parse(text.trim(), order).time;

/** As `startOf`, but a day with no time is its last moment, so that "after" leaves out all of it. */
export function endOf(text: string, order?: DateOrder): number {
  const { time, wholeDay } = parse(text.trim(), order);
  return wholeDay ? time + DAY_MS - 1 : time;
}
