import { expect, test } from "vitest";
import { claimsTriageModels } from "../../src/simulator/claims-triage.ts";
import { loadSuite } from "../../src/suite/load/load.ts";
import { bakeoff, scratch } from "../support/cli.ts";
import { simulate } from "../support/simulated.ts";

const SUITE = "suites/claims-triage/suite.yaml";

/** The prompt's rules, applied to nothing but the text that a model is given. */
function read(claim) {
  const field = (name) => new RegExp(`^${name}: (.*)$`, "m").exec(claim)[1];
  const datesIn = (name) => field(name).match(/\d{4}-\d\d-\d\d/g) ?? [];
  const [[start, end], [loss], [proof], [earlier]] = ["Policy", "Date of loss", "Attached", "Earlier claims"].map(
    datesIn,
  );
  const statement = field("Statement").replace(/For a moment I feared[^.]*/, "");
  const amount = statement.match(/\$[\d,]+/g).reduce((sum, text) => sum + Number(text.replace(/\D/g, "")), 0);
  const rules = {
    investigate: earlier === loss || proof < loss || Date.parse(loss) - Date.parse(start) <= 14 * 86_400_000,
    deny: loss > end || /worn|termites|The river|club race|delivery app/.test(statement),
    escalate: /splint|stitches|crutches|My attorney|hired a lawyer/.test(statement) || amount > 10_000,
    "request-documents":
      !proof || (/forced|padlock|thieves|lifted from my/.test(statement) && !/police/.test(field("Attached"))),
    pay: true,
  };
  return { route: Object.keys(rules).find((route) => rules[route]), amount: String(amount) };
}

test("every claim's label can be read from its text, and every regression case's fix is in the prompt", async () => {
  const { cases, settings } = await loadSuite(SUITE);
  expect(cases).toHaveLength(360);
  for (const claim of cases.map((placed) => placed.whole())) {
    expect(read(claim.input), claim.input).toEqual({ route: claim.expected, amount: claim.vars.amount });
    if (claim.kind === "regression") expect(settings.prompt.system).toContain(claim.vars.fix);
  }
});

test("the example tells its story with the same counts, though calls fail and arrive in another order", async () => {
  let calls = 0;
  const shaken = (model) => ({
    ...model,
    respond: (request) =>
      ++calls % 400 === 0 ? { fault: "overloaded" } : { ...model.respond(request), delayMs: calls % 7 },
  });
  const models = Object.entries(await claimsTriageModels()).map(([id, model]) => [id, shaken(model)]);
  const { env } = await simulate(Object.fromEntries(models), { log: false });
  const report = (await bakeoff(["run", SUITE, "--store", scratch(), "--json"], { env })).json;

  expect(report).toMatchObject({ simulated: true, decision: { outcome: "switch", entry: "quillon" }, findings: [] });
  expect(report.entries.map(({ trials }) => trials.passed)).toEqual([814, 940, 950, 801, 496]);
  const worse = report.comparisons.filter(({ verdict }) => verdict === "worse");
  expect(worse).toContainEqual(expect.objectContaining({ challenger: "tessaly", kind: "critical" }));
  expect(worse).toContainEqual(expect.objectContaining({ challenger: "pipwick", kind: "guard" }));
});
