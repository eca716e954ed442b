import { parseJson } from "../../files/json.ts";

/** Python writes these where JSON has no number. Inspect's mark for an unscored sample is one. */
const NON_NUMBER = /[:[,]\s*(NaN|-?Infinity)\s*[,\]}]/;
const STRING_OR_NON_NUMBER = /("[^"\\]*(?:\\.[^"\\]*)*"?)|NaN|-?Infinity/g;

/** Reads `NaN` and `Infinity` as null. */
export const parsePythonJson = (text: string): unknown =>
  parseJson(NON_NUMBER.test(text) ? text.replace(STRING_OR_NON_NUMBER, (_, string = "null") => string) : text);
