/** LaTeX commands that only style or frame their argument. */
const STYLE =
  /\\(?:boxed|fbox|mbox|text(?:bf|it|rm|tt|sf|normal)?|math(?:bf|it|rm|tt|sf)|bm|boldsymbol|underline|operatorname) ?$/;

/** Written into JSON with one backslash, `\frac` is parsed as a form feed and "rac". With two, unparsed, it has both. */
const ESCAPED_COMMAND = /[\b](?=oxed)|\f(?=rac)|\t(?=ext|imes|frac)|\r(?=ight)|\\\\(?=[a-z]{2}|[$%,!()[\]])/g;

/** Each pair of marks, and what lies between them. The bounds keep a text of unclosed marks linear. */
const PAIRS = [
  /(?<!\\)\$\$?(?=\S)([^$\n]{0,200}[^\s$\\])\$\$?(?!\d)/g,
  /(?<![*\d])\*{1,3}(?=[^\s*])([^*\n]{0,200}[^\s*])\*{1,3}(?!\d)/g,
  /(?<![\p{L}\p{N}_}])_{1,3}(?=[^\s_])([^_\n]{0,200}[^\s_])_{1,3}(?![\p{L}\p{N}_{])/gu,
  /(?<!`)`([^`\n]{1,200})`(?!`)/g,
];

export const withCommandsRestored = (text: string): string =>
  text.replace(ESCAPED_COMMAND, (mark) => (mark === "\\\\" ? "\\" : JSON.stringify(mark).slice(1, -1)));

/** In one pass, however deeply the commands are nested. */
function unstyled(text: string): string {
  const styled: boolean[] = [];
  return text.replace(/(?:\\[a-z]{2,12} ?)?\{|\}/g, (mark) => {
    if (mark === "}") return styled.pop() ? "" : mark;
    styled.push(STYLE.test(mark.slice(0, -1)));
    return styled.at(-1) ? "" : mark;
  });
}

/** The text as it reads once Markdown and LaTeX are rendered. Mathematics other than styling stays as it is. */
export function withoutMarkup(text: string): string {
  const bare = PAIRS.reduce((result, pair) => result.replace(pair, "$1"), withCommandsRestored(text));
  return (bare.includes("\\") ? unstyled(bare) : bare)
    .replace(/\\[()[\]!]|\$\$|\\(?:left|right|displaystyle)\b|<\/?(?:b|i|u|em|strong|code)>/g, "")
    .replace(/\\[,;: ]|\\q?quad\b|&nbsp;/g, " ")
    .replace(/\\([$%&#_*.-])/g, "$1");
}
