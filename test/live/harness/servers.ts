import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll } from "vitest";
import { KEY, scratch } from "./command.ts";
import { program } from "./install.ts";

/** LiteLLM otherwise downloads prices and other lists as it starts. */
const OFFLINE = Object.fromEntries(
  ["MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS", "BLOG_POSTS", "POLICY_TEMPLATES"].map((list) => [
    `LITELLM_LOCAL_${list}`,
    "True",
  ]),
);

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

const answers = (url: string) =>
  fetch(url).then(
    ({ ok }) => ok,
    () => false,
  );

/** Runs a server for the tests of this file. It gets a home of its own, and none of the user's keys or proxies. */
function useServer(name: string, healthPath: string, argsIn: (files) => string[], env = {}) {
  const server = { url: "", log: "" };
  const files = scratch();
  let stop = async () => {};
  beforeAll(async () => {
    const port = await freePort();
    server.url = `http://127.0.0.1:${port}`;
    const child = spawn(program(name), [...argsIn(files), "--host", "127.0.0.1", "--port", String(port)], {
      cwd: files.dir,
      env: { HOME: files.dir, AWS_EC2_METADATA_DISABLED: "true", ...env },
    });
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (server.log += text));
    const exited = once(child, "exit");
    stop = async () => {
      child.kill();
      await exited;
    };
    while (!(await answers(server.url + healthPath))) {
      if (child.exitCode !== null || child.signalCode) throw new Error(`${name} did not start:\n${server.log}`);
      await sleep(100);
    }
  });
  afterAll(() => stop());
  return server;
}

/** Threads that spin as they wait would starve the other servers of a small machine. */
export const useLlama = (...args: string[]) =>
  useServer("llama-server", "/health", () => [...args, "--offline", "--ctx-size", "4096", "--poll", "0"], {
    OMP_WAIT_POLICY: "passive",
  });

export function useLiteLlm(model: string, upstream: { url: string }) {
  const argsIn = (files) => {
    const route = { model: `openai/${model}`, api_base: `${upstream.url}/v1`, api_key: KEY };
    const config = files.write("config.yaml", { model_list: [{ model_name: model, litellm_params: route }] });
    return ["--config", config, "--telemetry", "False"];
  };
  return useServer("litellm", "/health/liveliness", argsIn, { ...OFFLINE, LITELLM_MASTER_KEY: KEY });
}
