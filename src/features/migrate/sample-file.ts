import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { sha256 } from "../../core/hash.ts";
import { writeEdits } from "./user-files.ts";

const digestFile = (path: string): string => `${path}.sha256`;

/** Writes a drawn set, with its digest beside it as `sha256sum` would give it. Neither replaces a file. */
export async function writeSet(path: string, text: string): Promise<string> {
  const digest = sha256(text);
  await writeEdits([
    { path: digestFile(path), after: `${digest}  ${basename(path)}\n` },
    { path, after: text },
  ]);
  return digest;
}

/** Those of the files that were drawn as a set, and edited since. */
export async function changedSets(paths: string[]): Promise<string[]> {
  const changed: string[] = [];
  for (const path of paths) {
    const digest = await readFile(digestFile(path), "utf8").catch(() => undefined);
    // A checkout on Windows changes the line ends, and no case.
    if (digest && !digest.startsWith(sha256((await readFile(path, "utf8")).replaceAll("\r\n", "\n"))))
      changed.push(path);
  }
  return changed;
}
