/**
 * The API's warm response times and AWS requests on moto, with few runs in the store and with many. moto's own time
 * is most of each figure. Run `npx tsx bench/aws-api.ts`.
 */
import { randomUUID } from "node:crypto";
import { Run } from "../src/core/run.ts";
import { collections } from "../src/store/keys.ts";
import { readRun } from "../src/store/runs.ts";
import { afterRunOnMoto } from "./run-on-moto.ts";

const REPEATS = 7;

await afterRunOnMoto({ cases: 20, latencyMs: 0 }, async (aws) => {
  // The runs that are started here must not compete with the requests that are timed.
  aws.intercept((call, next) => (call.action === "states:StartExecution" ? { status: 201, body: "{}" } : next()));
  const first = await readRun(aws.store, "first");
  const table = {};
  let stored = 1;

  for (const size of [10, 5000]) {
    for (; stored < size; stored++) {
      await aws.store.records.update(collections.runs, `copy-${stored}`, Run, () => ({
        ...first,
        id: `copy-${stored}`,
      }));
    }
    const samples = {};
    async function time(method, route, run = "first", request = {}) {
      const [calls, began] = [aws.calls.length, performance.now()];
      const { status, body } = await aws.api(method, route.replace("{run}", run), request);
      if (!(status < 300)) throw new Error(`${method} ${route}: ${JSON.stringify(body)}`);
      (samples[`${method} ${route}`] ??= []).push({ ms: performance.now() - began, calls: aws.calls.length - calls });
      return body;
    }
    for (let repeat = 0; repeat < REPEATS; repeat++) {
      const request = { headers: { "Idempotency-Key": randomUUID() }, body: { suite: "bench" } };
      const { id } = await time("POST", "/runs", "", request);
      await time("POST", "/runs/{run}/cancel", id);
      await time("POST", "/runs/{run}/resume", id);
      for (const route of ["/runs", "/runs/{run}", "/runs/{run}/report"]) await time("GET", route);
    }
    for (const [route, taken] of Object.entries(samples)) {
      const { ms, calls } = taken.sort((one, other) => one.ms - other.ms)[REPEATS >> 1];
      table[route] = { ...table[route], [`${size} runs`]: `${Math.round(ms)} ms, ${calls} requests` };
    }
  }
  console.table(table);
});
