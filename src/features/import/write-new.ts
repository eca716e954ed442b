import { lstat, mkdir, open, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { InputError, messageOf } from "../../core/errors.ts";

/**
 * Writes all of the files or none of them, and replaces nothing. Unlike `writeAtomically`, it takes back the files and
 * folders that it made, and needs no hard links.
 */
export async function writeNew(dir: string, files: Record<string, string>): Promise<void> {
  const taken: string[] = [];
  for (const name of Object.keys(files)) if (await lstat(join(dir, name)).catch(() => undefined)) taken.push(name);
  if (taken.length) {
    throw new InputError(
      `${dir} already has ${taken.join(", ")}. Nothing was written. Name a new folder: \`bakeoff init DIR\`.`,
    );
  }

  const created: string[] = [];
  try {
    for (const [name, text] of Object.entries(files)) {
      const path = join(dir, name);
      const newFolder = await mkdir(dirname(path), { recursive: true });
      if (newFolder) created.push(newFolder);
      const file = await open(path, "wx");
      created.push(path);
      await file.writeFile(text).finally(() => file.close());
    }
  } catch (error) {
    for (const path of created) await rm(path, { recursive: true, force: true });
    throw new InputError(`Cannot write to ${dir}: ${messageOf(error)}. Nothing was written. Name another folder.`);
  }
}
