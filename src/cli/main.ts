import { CommanderError, Command as Program } from "commander";
import packageJson from "../../package.json" with { type: "json" };
import { InputError, messageOf } from "../core/errors.ts";
import { printable } from "../text/printable.ts";
import { type Command, EXIT } from "./command.ts";
import { openSession } from "./session.ts";
import type { Terminal } from "./terminal.ts";

/** Loaded on demand, so that no command pays for another's start-up. */
const COMMANDS: Record<string, () => Promise<{ default: Command }>> = {
  demo: () => import("./commands/demo.ts"),
  init: () => import("./commands/init.ts"),
  plan: () => import("./commands/plan.ts"),
  run: () => import("./commands/run.ts"),
  resume: () => import("./commands/resume.ts"),
  report: () => import("./commands/report.ts"),
  runs: () => import("./commands/runs.ts"),
  cancel: () => import("./commands/cancel.ts"),
  delete: () => import("./commands/delete.ts"),
  show: () => import("./commands/show.ts"),
  export: () => import("./commands/export.ts"),
  diagnose: () => import("./commands/diagnose.ts"),
  regrade: () => import("./commands/regrade.ts"),
  calibrate: () => import("./commands/calibrate.ts"),
  add: () => import("./commands/add.ts"),
  audit: () => import("./commands/audit.ts"),
  sample: () => import("./commands/sample.ts"),
  ab: () => import("./commands/ab.ts"),
  rebaseline: () => import("./commands/rebaseline.ts"),
  push: () => import("./commands/push.ts"),
  watch: () => import("./commands/watch.ts"),
  simulate: () => import("./commands/simulate.ts"),
};

const newProgram = (terminal: Terminal): Program =>
  new Program("bakeoff")
    .description("Should you switch LLMs? A decision that survives scrutiny. Start with `bakeoff demo`.")
    .version(packageJson.version)
    .option("--store <dir>", "the local store (default: .bakeoff)")
    .option("--aws", "use the deployed stack")
    .option("--stack <name>", "with --aws, the stack's name (default: Bakeoff)")
    .option("--json", "print one JSON document and nothing else")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({
      writeOut: (text) => terminal.stdout.write(text),
      writeErr: (text) => terminal.stderr.write(printable(text)),
    })
    .showHelpAfterError("Add --help to see the usage and an example.")
    .exitOverride();

function parseInput(command: Command, usage: Program): unknown {
  const names = usage.registeredArguments.map((argument) => argument.name());
  const given = { ...Object.fromEntries(names.map((name, at) => [name, usage.processedArgs[at]])), ...usage.opts() };
  const parsed = command.input.safeParse(given);
  if (parsed.success) return parsed.data;
  const flagOf = (key: unknown): string =>
    usage.options.find((option) => option.attributeName() === key)?.long ?? String(key).toUpperCase();
  const causes = parsed.error.issues.map(({ path, message }) =>
    path.length ? `${flagOf(path[0])}: ${message}` : message,
  );
  throw new InputError(`${causes.join("\n")}\nSee \`bakeoff ${usage.name()} --help\`.`);
}

/** Runs one command line and returns its exit code. */
export async function main(argv: string[], terminal: Terminal): Promise<number> {
  let exitCode = 0;
  try {
    const program = newProgram(terminal);
    const [asked = ""] = newProgram(terminal).parseOptions(argv).operands;
    for (const [name, load] of Object.entries(COMMANDS)) {
      if (name !== asked && Object.hasOwn(COMMANDS, asked)) continue;
      const command = (await load()).default;
      const usage = program.command(`${name} ${command.arguments}`.trim()).description(command.summary);
      for (const [flags, help] of Object.entries(command.options ?? {})) usage.option(flags, help);
      usage.addHelpText("after", `\nExample:\n${command.examples.map((line) => `  ${line}`).join("\n")}`);
      usage.action(async () => {
        exitCode = (await command.run(parseInput(command, usage), openSession(terminal, program.opts()))) || 0;
      });
    }
    await program.parseAsync(argv, { from: "user" });
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT.badInput;
    const trace = terminal.env.BAKEOFF_DEBUG && error instanceof Error ? error.stack : undefined;
    terminal.stderr.write(`${printable(trace ?? messageOf(error))}\n`);
    return EXIT.badInput;
  }
}
