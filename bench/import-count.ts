// Usage: npx tsx bench/import-count.ts FOLDER [--list]
// Imports each promptfooconfig.yaml under FOLDER that is not for red-teaming, and counts what is left to do.
import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { globSync } from "tinyglobby";
import { type Imported, init } from "./imports/shared.ts";
import { folder, printTable } from "./measure.ts";

const NEEDS_MODEL = /is retired|USD per million|no price|Add an entry|`judge` is required/i;
const [READY, NEARLY, MORE, REFUSED] = ["Ready", "Needs only a model, a price or a judge", "Has more to do", "Refused"];

const [root, list] = process.argv.slice(2);
if (!root) throw new Error("Name a folder of promptfoo configs.");
const configs = globSync("**/promptfooconfig.{yaml,yml}", { cwd: root, absolute: true })
  .filter((path) => !relative(root, path).includes("redteam") && !/^redteam:/m.test(readFileSync(path, "utf8")))
  .sort();

const outcomeOf = ({ ready, todo }: Imported): string =>
  ready ? READY : todo.every((note) => NEEDS_MODEL.test(note)) ? NEARLY : MORE;

const outcomes: string[] = [];
for (const config of configs) {
  const cwd = folder();
  const imported = await init(join(cwd, "suite"), [config], cwd).catch((error: Error) => {
    if (!error.message.includes(" exited 2: ")) throw error;
  });
  const outcome = imported ? outcomeOf(imported) : REFUSED;
  outcomes.push(outcome);
  if (list) console.log(JSON.stringify({ config, outcome, todo: imported?.todo }));
}
printTable(
  `${configs.length} promptfoo configs`,
  ["Import", "Configs"],
  [READY, NEARLY, MORE, REFUSED].map((outcome) => [outcome, outcomes.filter((each) => each === outcome).length]),
);
