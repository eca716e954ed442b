import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openSuite } from "../src/app/suites.ts";
import { startRun } from "../src/pipeline/control.ts";
import { openProviders } from "../src/pipeline/providers.ts";
import type { Services } from "../src/pipeline/services.ts";
import { type Attempt, LaneState, RunState } from "../src/pipeline/state.ts";
import { layOutLanes } from "../src/pipeline/steps/lay-out-lanes.ts";
import { work } from "../src/pipeline/steps/work.ts";
import type { ModelRequest, Quota } from "../src/simulator/model.ts";
import { startSimulator } from "../src/simulator/server.ts";
import { saveBlobs } from "../src/store/blobs.ts";
import { directoryStore } from "../src/store/directory.ts";
import { BAKEOFF, folder, measure, printTable } from "./measure.ts";
import { entry, MAX_OUTPUT_TOKENS, right, suiteFolder } from "./suites.ts";

const CALLS = 6000;
const SEEDS = 3;
/** Both entries draw on one model's quota. */
const settings = { seeds: SEEDS, entries: [entry("old"), entry("next", { model: "sim-old" })] };
type Env = Record<string, string>;

/** One run at the command line for each store, all at once. */
const runsIn = (env: Env, stores: string[]): Promise<unknown> =>
  Promise.all(
    stores.map((store) => {
      const cwd = suiteFolder(CALLS / 2 / SEEDS / stores.length, settings);
      return measure([BAKEOFF, "run", "suite.json", "--store", store], { cwd, env });
    }),
  );

/** The real worker step, with a pacer of its own in each of the six lanes, as on Lambda. */
async function lanes(env: Env): Promise<void> {
  const dir = suiteFolder(CALLS / 2 / SEEDS, settings);
  const store = directoryStore(join(dir, "store"));
  const frozen = await openSuite(join(dir, "suite.json"));
  const lambda = (): Services => ({
    store,
    providers: openProviders(store, async () => env),
    mail: async () => {},
    log() {},
    deadline: Infinity,
    maxLanes: 8,
  });
  async function start(attempt: Attempt): Promise<void> {
    const working = (await layOutLanes(lambda(), RunState.parse(attempt))).lanes.map(async (lane) => {
      for (
        let state = LaneState.parse({ ...attempt, lane });
        state.status !== "done";
        await sleep(state.waitSeconds * 1000)
      ) {
        state = await work(lambda(), state);
        if (state.status === "stop") throw new Error("The run stopped.");
      }
    });
    await Promise.all(working);
  }
  await saveBlobs(store, frozen);
  const runner = { holder: () => "bench", isAlive: async () => false, start };
  await startRun(store, runner, { id: "lanes", snapshot: frozen.snapshot, origin: { kind: "manual" }, batch: false });
}

/** The share is the least time that the quota allows for these calls, over the time from the first to the last. */
async function scenario(
  where: string,
  run: (env: Env) => Promise<unknown>,
  quota: Quota,
): Promise<(string | number)[]> {
  const times = { first: 0, last: 0 };
  const respond = (request: ModelRequest) => {
    times.last = performance.now();
    times.first ||= times.last;
    return { text: right(request), delayMs: 50 + Math.random() * 100 };
  };
  const simulator = await startSimulator({ models: { "sim-old": { respond, quota } } });
  await run(simulator.env);
  await simulator.close();
  const { answered, throttled, inputTokens } = simulator.counts();
  // OpenAI counts the output cap against the quota, whatever the reply takes.
  const quotaTokens = inputTokens + CALLS * MAX_OUTPUT_TOKENS;
  if (answered !== CALLS) throw new Error(`${answered} calls were billed for ${CALLS} trials.`);
  const minutes = quota.requestsPerMinute
    ? CALLS / quota.requestsPerMinute
    : quotaTokens / (quota.tokensPerMinute ?? 0);
  const share = (minutes * 60 - (quota.burstSeconds ?? 1)) / ((times.last - times.first) / 1000);
  const percent = (fraction: number): string => `${(100 * fraction).toFixed(1)}%`;
  const limit = quota.requestsPerMinute ? "requests" : "tokens";
  return [where, limit, quota.headers ?? "", percent(share), percent(throttled / (answered + throttled))];
}

const places = {
  laptop: (env: Env) => runsIn(env, [folder()]),
  "six lanes": lanes,
  "two runs, one store": (env: Env) => runsIn(env, Array(2).fill(folder())),
  "two runs, two stores": (env: Env) => runsIn(env, [folder(), folder()]),
};
const rows = [];
for (const [where, run] of Object.entries(places)) {
  const quotas = [{ requestsPerMinute: 6000 }, { tokensPerMinute: 900_000 }].flatMap((limit) =>
    (["vendor", "retry-after"] as const).map((headers): Quota => ({ ...limit, headers })),
  );
  rows.push(...(await Promise.all(quotas.map((quota) => scenario(where, run, quota)))));
}
printTable("Share of a rate limit", ["Where", "Limit on", "Headers", "Share", "Throttled"], rows);
