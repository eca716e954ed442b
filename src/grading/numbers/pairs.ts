/** What the words between two numbers, in plain notation, make of them. */

const { raw } = String;

/** The text around two numbers that follow one another. */
export interface Surroundings {
  before: string;
  between: string;
  after: string;
}

/** Each has its largest unit first. */
const MEASURES = [
  ["years?|yrs?", "months?", "weeks?", "days?|d", "hours?|hrs?|h", "minutes?|mins?|m", "seconds?|secs?|s"],
  ["miles?", "yards?|yds?", "feet|foot|ft|'", `inch(?:es)?|in|"|''`],
  ["kilomet(?:er|re)s?|km", "met(?:er|re)s?|m", "centimet(?:er|re)s?|cm", "millimet(?:er|re)s?|mm"],
  ["stones?", "pounds?|lbs?", "ounces?|oz"],
  ["kilograms?|kg", "grams?|g"],
  ["lit(?:er|re)s?|[lL]", "millilit(?:er|re)s?|m[lL]"],
  ["dollars?|euros?|pounds?|rupees?", "cents?|pence|paise"],
  ["degrees?|°", "minutes?|'"],
  ["年", "[个個ヶ]月", "天", "小时|時間", "分钟?", "秒"],
].flatMap((units) =>
  units.slice(1).map((small, index) => ({
    large: new RegExp(raw`^ ?(?:${units.slice(0, index + 1).join("|")})\.?,? ?(?:and )?$`),
    small: new RegExp(`^ ?(?:${small})(?![a-z])`),
  })),
);

/** 5 ft 6 in, or 3 years and 4 months. */
const isMixedMeasure = ({ between, after }: Surroundings): boolean =>
  MEASURES.some(({ large, small }) => large.test(between) && small.test(after));

const TO = "[-~〜至到]|to|through|bis|à";
/** After a comma, "or" alone gives a result: "half of 36, or 18". */
const OR = raw`\(?or|,? ?\(?or (?:maybe|perhaps|possibly)`;
/** The first number's unit, the joining word, and the second's sign and currency. */
const LINK = new RegExp(
  raw`^ ?(?<unit>%|°?\p{L}{0,12}?)(?: \(\p{L}+\))? ?(?:(?<to>${TO})|(?<or>${OR})|(?<and>and)) ?-?(?:\p{Sc}|[A-Z]{3} ?)?-?$`,
  "u",
);
/** "It rose from 15 to 17" ends at 17, whereas "It ranges from 15 to 17" does not. */
const CHANGE = /(?:(?<!^|(?:[:=]|\b(?:is|be|rang\w+|var[yi]\w*|anywhere)) )[Ff]rom|[Rr]ound\w*) \p{Sc}?$/u;

/** A range, or alternatives: 3 to 5, 10%-20%, between 3 and 5, 3 cats or 4 cats. */
function isSpread({ before, between, after }: Surroundings): boolean {
  const { unit = "", to, or, and } = LINK.exec(between)?.groups ?? {};
  // With another unit, the second says something else: "5 pens to 3 people", "120 minutes or 2 hours".
  if (!after.trimStart().startsWith(unit)) return false;
  if (and) return /[Bb]etween \p{Sc}?-?$/u.test(before);
  return or ? !/^ ?cents/.test(after) : to !== undefined && !CHANGE.test(before);
}

const isList = ({ before, between, after }: Surroundings): boolean =>
  (/^(?:, ?|,? and )-?$/.test(between) && !/^ ?[\p{L}%]/u.test(after)) || (between === ", or " && /\d, $/.test(before));

/** "1 in 6", but not "18 in 2023" or "5 in 10 days". */
const isOdds = ({ before, between, after }: Surroundings, second: string): boolean =>
  /^ in (?:every )?$/.test(between) &&
  !/\p{Sc}$/u.test(before) &&
  !/^(?:19|20)\d\d$/.test(second) &&
  /^(?![ -]?[\p{L}%])|^ (?:chance|odds|people|of)/u.test(after);

/** Whether the two are parts of one thing, whose value neither of them is. */
export const areParts = (around: Surroundings, second: string): boolean =>
  isMixedMeasure(around) || isOdds(around, second) || /^(?::| : )$/.test(around.between);

/** Whether the two are the ends of a range, alternatives, or items of a list. */
export const areSeveral = (around: Surroundings): boolean => isSpread(around) || isList(around);

/** Whether the second may be the first in other words, as in "0.25 (or 25%)". */
export const mayRestate = ({ between }: Surroundings): boolean =>
  /^%?,? (?:\(|\(?(?:or|i\.e\.,?|which is) )(?:(?:about|approximately|roughly|around) )?-?$/.test(between);
