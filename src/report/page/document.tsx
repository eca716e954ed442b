import { hash } from "node:crypto";
import type { ComponentChildren, VNode } from "preact";
import { render } from "preact-render-to-string";
import { printable } from "../../text/printable.ts";
import { STYLE } from "./style.ts";

/** Markup in which no user's text can reorder or hide what is around it. */
export const markup = (node: VNode): string => printable(render(node));

/** Props for an element whose content is already markup, or is this package's own style or script. */
export const verbatim = (html: string): { dangerouslySetInnerHTML: { __html: string } } => ({
  dangerouslySetInnerHTML: { __html: html },
});

const byHash = (source: string): string => `'sha256-${hash("sha256", source, "base64")}'`;

/** A whole page, whose policy admits this style and this script and nothing else. */
export function renderDocument(title: string, body: ComponentChildren, script?: string): string {
  const policy = [
    "default-src 'none'",
    `style-src ${byHash(STYLE)}`,
    `script-src ${script ? byHash(script) : "'none'"}`,
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return `<!doctype html>${markup(
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content={policy.join("; ")} />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{title}</title>
        <style {...verbatim(STYLE)} />
      </head>
      <body>
        {body}
        {script && <script {...verbatim(script)} />}
      </body>
    </html>,
  )}\n`;
}
