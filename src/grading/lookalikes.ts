const INVISIBLE = /\p{Default_Ignorable_Code_Point}/gu;

/** Full-width forms, ligatures and the like. Not all of NFKC, which would make 10² into 102. */
const VARIANT_FORMS = /[µ…\ufb00-\ufbff\ufe50-\ufefe\uff01-\uffee\u{1d400}-\u{1d7ff}]+/gu;

/** An em dash is not among them: it is never written for a hyphen or a minus sign. */
const PLAIN: [RegExp, string][] = [
  [/(?! )\p{Zs}/gu, " "],
  [/[\u2028\u2029]/g, "\n"],
  [/[‐‑‒–−]/g, "-"],
  [/[‘’‚‛ʼ′]/g, "'"],
  [/[“”„‟″]/g, '"'],
  [/[⁄∕]/g, "/"],
];

/** An accent can be one character or two. Sorting a run of marks is quadratic, so one that no script has is cut short. */
export const composed = (text: string): string => text.replace(/(\p{M}{30})\p{M}+/gu, "$1").normalize();

/** One spelling for characters that look alike, and none for those that cannot be seen. */
export function withoutLookalikes(text: string): string {
  if (!/[^\0-\x7f]/.test(text)) return text;
  const visible = text.replace(INVISIBLE, "").replace(VARIANT_FORMS, (forms) => forms.normalize("NFKC"));
  return PLAIN.reduce((result, [pattern, plain]) => result.replace(pattern, plain), composed(visible));
}
