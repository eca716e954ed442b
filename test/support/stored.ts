import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** The keys of all files under a folder, sorted. */
export const filesIn = (root) =>
  readdirSync(root, { recursive: true })
    .filter((key) => statSync(join(root, key)).isFile())
    .sort();

/** The files that hold this text, mail included. */
export const filesWith = (root, text) =>
  filesIn(root).filter((key) => {
    const content = readFileSync(join(root, key), "utf8");
    const attached = key.endsWith(".eml") ? (content.match(/(^[\w+/=]{20,}\r\n)+/gm) ?? []) : [];
    return [content, ...attached.map((part) => Buffer.from(part, "base64").toString())].some((each) =>
      each.includes(text),
    );
  });

export function edit(root, key, change) {
  const path = join(root, key);
  writeFileSync(path, change(readFileSync(path, "latin1")), "latin1");
}
