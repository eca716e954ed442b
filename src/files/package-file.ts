import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** A file shipped in the package, wherever this code runs from: the source, a bundle or an install. */
export const packageFile = (path: string): string =>
  join(dirname(createRequire(import.meta.url).resolve("bakeoff/package.json")), path);
