import { z } from "zod";
import { InputError, messageOf } from "../../core/errors.ts";
import { exampleModels } from "../../simulator/examples.ts";
import { startSimulator } from "../../simulator/server.ts";
import { defineCommand } from "../command.ts";

export default defineCommand({
  arguments: "",
  summary: "serve the example suites' simulated models on this machine, until interrupted",
  options: { "--port <number>": "the port on 127.0.0.1 (default: a free one)" },
  examples: ["bakeoff simulate --port 4010"],
  input: z.object({ port: z.coerce.number().int().min(1).max(65_535).optional() }),
  async run({ port }, { print, note, terminal }) {
    const models = await exampleModels();
    const { url, env, close } = await startSimulator({ models, port }).catch((error) => {
      throw new InputError(`Cannot serve: ${messageOf(error)}. Give another --port, or none for a free one.`);
    });
    const interrupted = new Promise<void>((resolve) => {
      const stopListening = terminal.onInterrupt(() => {
        stopListening();
        resolve();
      });
    });
    print({ url, env, models: Object.keys(models) }, () =>
      Object.entries(env)
        .map(([name, value]) => `export ${name}=${value}`)
        .join("\n"),
    );
    note(`\nServing these simulated models: ${Object.keys(models).join(", ")}.`);
    note("Paste the lines above into another terminal, and run an example suite there. Ctrl-C stops the server.");
    await interrupted;
    await close();
    return undefined;
  },
});
