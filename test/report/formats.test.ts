import fc from "fast-check";
import widthOf from "fast-string-width";
import { marked } from "marked";
import { expect, test } from "vitest";
import { noticeMail, reportMail } from "../../src/report/mail.ts";
import { renderMarkdown } from "../../src/report/markdown.ts";
import { renderText } from "../../src/report/text.ts";
import { abridge } from "../../src/text/abridge.ts";
import { comparison, fullReport, report } from "./fixtures.ts";

const PIECES = [
  ...["`", "``", "\\", "|", "*", "**", "_", "~~", "# ", "- ", "1. ", "> ", "---", "\n", "\n\n", " ", "a", "語", "😀"],
  ...["<img src=x>", "<!--", "[a](b)", "![a](b)", "https://a.example", "www.a.example", "a@b.example", "@team", "#12"],
  ...["&#64;team", "\u001b[31m", "\u202e", "\t"],
];
const awkward = fc.array(fc.constantFrom(...PIECES), { maxLength: 12 }).map((pieces) => `${pieces.join("")}z`);

test.each([
  ["Markdown", renderMarkdown],
  ["the mail's text", (input) => reportMail(input, "", "here").text],
  ["the mail's HTML", (input) => reportMail(input, "", "here").html],
])("%s has the decision, then the paragraph, then every figure of the table", (_, render) => {
  const text = render(report());
  expect(text).toMatch(/Switch to next.*It passes more cases.*76\.0%.*87\.0%/s);
  const figures = ["83.0% to 91.0%", "93.0%", "$0.0026", "$0.0030", "1.3×", "640 / 95", "840 ms", "2.4 s", "6.1%"];
  for (const figure of figures) expect(text).toContain(figure);
  expect(text).not.toMatch(/simulated/i);
  expect(render(fullReport())).toContain("Simulated models");
});

test("a narrow terminal keeps the deciding figures and the decision, and leaves diagnostics to the page", () => {
  expect(renderText(report(), 200)).toContain("640 / 95");
  const text = renderText(report(), 80);
  expect(text).toMatch(/83\.0% to 91\.0%.*1\.3×.*2\.4 s.*Decision: Switch to next\n\nIt passes more cases/s);
  expect(text).not.toContain("640 / 95");
  expect(renderText(fullReport(), 200)).toMatch(/^Simulated models.*The full report also has.*regression cases/s);
  expect(renderText(fullReport(), 200)).not.toContain("Pooled");
});

test("every format gives a difference its own level", () => {
  const input = report({ comparisons: [comparison("next", "current", { confidence: 1 - 0.05 / 3 })] });
  const { text, html } = reportMail(input, "", "here");
  for (const each of [renderText(input, 80), renderMarkdown(input), text, html]) expect(each).toContain("98.3%");
});

test("a verdict that is weaker than its interval says why, and a guard shows where it failed", () => {
  const comparisons = [
    comparison("next", "current", { verdict: "inconclusive", heldBack: "overlap" }),
    comparison("next", "current", { kind: "guard", slice: "fraud", verdict: "worse" }),
  ];
  expect(renderText(report({ comparisons }), 160)).toMatch(
    /inconclusive.*held back: the two rates' .*guard slice fraud.*worse/s,
  );
});

test("terminal text fits its width and holds no control character, whatever the text", () => {
  fc.assert(
    fc.property(awkward, fc.integer({ min: 30, max: 160 }), (text, width) => {
      const lines = renderText(
        fullReport(() => text),
        width,
      ).split("\n");
      expect(lines.filter((line) => widthOf(line) > width || /[\p{Cc}\u202e]/u.test(line))).toEqual([]);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test("a command is never broken across lines where it fits on one", () => {
  for (let width = 30; width < 60; width++) expect(renderText(report(), width)).toContain("`bakeoff diagnose run-1`");
});

test("users' text makes no markup, link or mention in Markdown", () => {
  const parse = (text) => marked.parse(renderMarkdown(fullReport(() => text))).replace(/<code>.*?<\/code>/g, "");
  const tagsOf = (html) => html.match(/<[^>]*>/g);
  const plain = tagsOf(parse("z"));
  fc.assert(
    fc.property(awkward, (text) => {
      const html = parse(text);
      expect(tagsOf(html)).toEqual(plain);
      expect(html).not.toMatch(/@\w|(?<!&)#\d|&#64;/);
    }),
    { seed: 1, numRuns: 150 },
  );
});

test("Markdown fits a pull request's comment", () => {
  const markdown = renderMarkdown(fullReport((text) => `${text}<`.repeat(200), { entries: 20, listed: 40 }));
  expect(markdown.length).toBeLessThan(65_536);
  expect(markdown).toContain("It is in report.html");
});

test("the mail names the decision in its subject and attaches the page", () => {
  const mail = reportMail(report({ simulated: true }), "<p>page</p>", "s3://bucket/report.html");
  expect(mail.subject).toBe("claims: Switch to next (simulated)");
  expect(mail.attachment).toEqual({ name: "report.html", html: "<p>page</p>" });
  for (const body of [mail.text, mail.html]) expect(body).toContain("s3://bucket/report.html");
});

test("a name adds no header to a mail and no markup to its body", () => {
  const text = "<img src=x>\r\nBcc: someone@example.com";
  for (const mail of [
    reportMail(
      fullReport(() => text),
      "",
      text,
    ),
    noticeMail(text, [text]),
  ]) {
    expect(mail.subject).toMatch(/^<img src=x> Bcc: [^\r\n]*$/);
    expect(mail.html).toContain("&lt;img src=x>");
    expect(mail.html).not.toContain("<img");
  }
});

test("clipping keeps to its length and never halves a character", () => {
  fc.assert(
    fc.property(awkward, fc.integer({ min: 3, max: 20 }), (text, most) => {
      const clipped = abridge(text, most);
      expect(clipped.length).toBeLessThanOrEqual(most);
      expect(clipped.isWellFormed() && clipped.endsWith("z")).toBe(true);
    }),
    { seed: 1 },
  );
});
