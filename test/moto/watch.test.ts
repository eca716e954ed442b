import { expect, test } from "vitest";
import { listRuns, readReport } from "../../src/store/runs.ts";
import { bakeoff } from "../support/cli.ts";
import { able } from "../support/simulated.ts";
import { STEADY, useStack } from "./harness/use-stack.ts";

const aws = await useStack();

/** Scheduler delivers a tick at least once. */
const tick = () => aws.invoke("watch", {});
const reruns = async () => (await listRuns(aws.store)).filter(({ origin }) => origin.kind === "watch");
const total = (metric) => aws.logs.reduce((sum, line) => sum + (line[metric] ?? 0), 0);

test("with no suite to watch, a tick still shows that the watcher lives", async () => {
  await tick();
  expect([total("WatchTicks"), total("WatchErrors")]).toEqual([1, 0]);
});

test("a version bump starts exactly one rerun, through duplicate ticks, a crash and an alias that flaps", async () => {
  const { file, simulator } = await aws.suite({
    on: { next: { model: "sim-next-latest", pinned: false } },
    aliases: { "sim-next-latest": "sim-next" },
    settings: { budgetUsd: 5, watch: { monthlyBudgetUsd: 100 } },
  });
  await aws.bakeoff("push", file);
  await aws.bakeoff("run", file, "--id", "before");
  await tick();
  expect(await reruns()).toEqual([]);

  simulator.models.set("sim-next-2", able(0.2, { steady: true }));
  simulator.aliases.set("sim-next-latest", "sim-next-2");
  const crash = new AbortController();
  aws.interceptLambda(({ name }, next) =>
    next({ kill: name === "watch" && !crash.signal.aborted ? crash.signal : undefined }),
  );
  aws.intercept(async ({ principal, action }, next) => {
    const response = await next();
    if (principal === "watch" && action === "s3:PutObject") crash.abort();
    return response;
  });
  expect((await tick()).error.errorType).toBe("Sandbox.Timedout");
  await Promise.all([tick(), tick(), tick()]);
  await Promise.all(aws.executions.values());
  for (const served of ["sim-next", "sim-next-2"]) {
    simulator.aliases.set("sim-next-latest", served);
    await tick();
  }

  const [rerun, ...others] = await reruns();
  expect(others).toEqual([]);
  expect([...aws.executions.keys()]).toEqual(["before-1", `${rerun.id}-1`]);
  expect(await readReport(aws.store, rerun.id)).toMatchObject({
    origin: { trigger: expect.stringContaining("now serves sim-next-2") },
    changes: { earlier: "before" },
  });
  expect(aws.mailsAbout(rerun.id)).toHaveLength(1);
  expect(total("WatchErrors")).toBe(0);

  simulator.models.set("sim-old", { respond: STEADY.old, retiresAt: "2099-01-01" });
  await tick();
  expect((await bakeoff(["watch", "--aws"], { env: aws.envOf("admin") })).code).toBe(0);
  expect(aws.mailsAbout("retires sim-old")).toHaveLength(1);

  await aws.setSecret({});
  await tick();
  expect(total("WatchErrors")).toBe(1);
});
