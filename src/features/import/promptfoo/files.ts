import { existsSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { glob, isDynamicPattern } from "tinyglobby";
import { FileError } from "../../../files/problems.ts";
import { readText } from "../../../files/text.ts";
import { jsonText } from "../../../files/written.ts";
import { readDocument } from "../../../files/yaml.ts";
import { isMedia } from "../../../suite/load/chat.ts";
import { quoted } from "../../../text/abridge.ts";
import { listOf } from "../expect-shape.ts";

export const isFileRef = (value: unknown): value is `file://${string}` =>
  typeof value === "string" && value.startsWith("file://");

export const isDocument = (path: string): boolean => /\.(json|ya?ml)$/i.test(path);

/** What only promptfoo could turn into text: code, which may name a function, and media. */
export const isOpaque = (path: string): boolean =>
  /^(package|exec):|\.([cm]?[jt]s|py|rb|go|sh)(:[\w.]+)?$/i.test(path) || isMedia(path);

/** Names a provider or a source of tests without the rest of a URL or a command line, which may hold a key. */
export const safeName = (id: string): string =>
  /^(http|ws)s?:/.test(id) && URL.canParse(id)
    ? new URL(id).host
    : (/^[\w./-]*(:(?!.*@)[\w./-]*)?/.exec(id)?.[0] ?? "");

/** The files that a promptfoo config names, which are relative to it. */
export class ConfigFiles {
  constructor(readonly config: string) {}

  /** The paths for a file name or a glob, with or without `file://`. */
  async paths(reference: string): Promise<string[]> {
    const name = reference.replace(/^file:\/\//, "");
    const cwd = dirname(this.config);
    const fromConfig = (path: string): string => (isAbsolute(path) ? path : join(cwd, path));
    if (existsSync(fromConfig(name))) return [fromConfig(name)];
    const found = isDynamicPattern(name) ? await glob(name, { cwd }) : [];
    if (found.length) return found.sort().map(fromConfig);
    throw new FileError(this.config, undefined, `It names ${quoted(name)}, and no such file lies beside it. Add it.`);
  }

  /** One value for each file: the data of a YAML or JSON file, else the text. */
  async contents(reference: string): Promise<unknown[]> {
    const values: unknown[] = [];
    for (const path of await this.paths(reference)) {
      values.push(isDocument(path) ? (await readDocument(path)).value : (await readText(path)).trim());
    }
    return values;
  }

  /** One text for each file, as a variable holds it. YAML alone becomes JSON. */
  async texts(reference: string): Promise<string[]> {
    const texts: string[] = [];
    for (const path of await this.paths(reference)) {
      texts.push(/\.ya?ml$/i.test(path) ? jsonText((await readDocument(path)).value) : (await readText(path)).trim());
    }
    return texts;
  }

  /** A value or a list as a list, in which each reference to a YAML or JSON file gives way to that file's items. */
  async inline(source: unknown): Promise<unknown[]> {
    const items: unknown[][] = [];
    for (const item of listOf(source)) {
      items.push(isFileRef(item) && isDocument(item) ? (await this.contents(item)).flat() : [item]);
    }
    return items.flat();
  }
}
