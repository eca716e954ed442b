/** Powers of ten, and their words as patterns. "Billion" is the English one. */
const WORDS: [power: number, words: string][] = [
  [2, "hundred"],
  [
    3,
    "thousands?|tausend|tsd|mille|mila?|duizend|tusen|tys|tysi[ąę]c[aey]?|тыс|тысяч[аи]?|ribu|nghìn|ngàn|हज़?ार|ألف|آلاف",
  ],
  [5, "lakhs?|lacs?|लाख"],
  [
    6,
    "millions?|millionen|mio|mn|mln|millón|millones|milhão|milhões|milion[aeiy]?|milionów|miljoen|miljon(?:er)?|milyon|млн|миллион(?:а|ов)?|juta|triệu|مليون|ملايين",
  ],
  [7, "crores?|करोड़"],
  [
    9,
    "billions?|bn|bln|milliards?|milliarden?|mrd|mld|mds?(?= ?€)|bilhão|bilhões|miliard[aoiy]?|miliardów|miljard(?:er)?|milyar|млрд|миллиард(?:а|ов)?|miliar|tỷ|مليار",
  ],
  [12, "trillions?|tn|trn|billionen|billón|billones|trilhão|trilhões|biljoen|трлн|триллион(?:а|ов)?|triliun"],
];

/** These need no space after them. In 千克 (kilogram) and its like, the character is part of a unit. */
const CHARACTERS: [power: number, characters: string][] = [
  [1, "十"],
  [2, "百(?!分|帕)|백(?!분)"],
  [3, "[千천](?![克米瓦卡焦帕赫伏欧牛])"],
  [4, "[万萬만]"],
  [8, "[亿億억]"],
  [12, "[兆조](?![瓦赫帕字焦])"],
];

/** "5M" is a scale and "5 M" a unit. Beside a currency, so is "5m", which is otherwise metres. */
const LETTERS: Record<string, number> = { k: 3, m: 6, mm: 6, b: 9, cr: 7, t: 12 };
const LETTER = /^[kKMB](?![\p{L}\d^])/u;
const LETTER_OF_MONEY = /^(?: ?(?:MM|[Cc]r|[kKMBT])|mm|[mbt])(?![\p{L}\d^&]|-\p{L})/u;

const SCALES = [
  ...WORDS.map(([power, words]) => ({ power, pattern: new RegExp(`^[ -]?(?:${words})(?![\\p{L}\\p{M}])`, "iu") })),
  ...CHARACTERS.map(([power, characters]) => ({ power, pattern: new RegExp(`^ ?(?:${characters})`, "u") })),
];

export interface Scale {
  power: number;
  length: number;
}

function wordsAt(text: string): Scale {
  for (const { power, pattern } of SCALES) {
    const length = pattern.exec(text)?.[0].length;
    if (!length) continue;
    // As in "hundred thousand", "mil millones" and 千万.
    const next = wordsAt(text.slice(length));
    return next.power >= power ? { power: power + next.power, length: length + next.length } : { power, length };
  }
  return { power: 0, length: 0 };
}

/** The scale with which a text begins. Where there is none, its power and length are 0. */
export function scaleAt(text: string, isMoney: boolean): Scale {
  const letter = (isMoney ? LETTER_OF_MONEY : LETTER).exec(text)?.[0];
  return letter ? { power: LETTERS[letter.trim().toLowerCase()] ?? 0, length: letter.length } : wordsAt(text);
}
