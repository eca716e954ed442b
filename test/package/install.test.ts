import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { Spec, Validation } from "@cyclonedx/cyclonedx-library";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { scratch } from "../support/cli.ts";

const root = mkdtempSync(join(tmpdir(), "bakeoff-install-"));
afterAll(() => rmSync(root, { recursive: true }));

function pack() {
  execFileSync("npm", ["pack", "--pack-destination", root], { stdio: "pipe" });
  return join(
    root,
    readdirSync(root).find((name) => name.endsWith(".tgz")),
  );
}

/** A suite that needs no model, with a grader of each kind that loads a library on demand. */
const recordedSuite = () =>
  scratch({
    "suite.json": {
      name: "recorded",
      decision: { statement: "Try the install." },
      seeds: 1,
      cases: "cases.csv",
      entries: ["old", "next"].map((id, at) => ({
        id,
        role: at ? "challenger" : "incumbent",
        provider: "recorded",
        model: id,
        outputs: `${id}.jsonl`,
      })),
      graders: [
        { type: "exact" },
        { type: "jsonSchema", schema: { type: "number" } },
        { type: "script", file: "short.js" },
      ],
    },
    "short.js": "export default ({ output }) => output.length < 5;",
    "cases.csv": `id,input,expected\n${Array.from({ length: 30 }, (_, n) => `c${n},Say ${n},${n}`).join("\n")}`,
    "old.jsonl": Array.from({ length: 30 }, (_, n) => ({ id: `c${n}`, output: "0" })),
    "next.jsonl": Array.from({ length: 30 }, (_, n) => ({ id: `c${n}`, output: `${n}` })),
  });

describe.each([
  ["npm pack", pack],
  ["a git URL", () => `git+${pathToFileURL(resolve("."))}`],
])("installed from %s", (_, source) => {
  const project = mkdtempSync(join(root, "project-"));
  function inProject(command, ...args) {
    const { status, stdout, stderr } = spawnSync(command, args, { cwd: project, encoding: "utf8" });
    expect(status, stdout + stderr).toBe(0);
    return stdout;
  }
  const bakeoff = (...args) => inProject(join(project, "node_modules/.bin/bakeoff"), ...args);

  beforeAll(() => {
    writeFileSync(join(project, "package.json"), '{ "type": "module" }');
    inProject("npm", "install", "--no-audit", "--no-fund", source());
  });

  test("it has no CDK, and takes under 140 MB", () => {
    expect(existsSync(join(project, "node_modules/aws-cdk-lib"))).toBe(false);
    const megabytes = (Number.parseInt(inProject("du", "-sk", "node_modules"), 10) * 1024) / 1e6;
    console.log(`The install takes ${megabytes.toFixed(0)} MB.`);
    expect(megabytes).toBeLessThan(140);
  });

  test("its bill of materials is valid CycloneDX, and lists what each bundle holds", async () => {
    const shipped = (path) => readFileSync(join(project, "node_modules/bakeoff", path), "utf8");
    const text = shipped("dist/bom.cdx.json");
    expect(await new Validation.JsonStrictValidator(Spec.Version.v1dot6).validate(text)).toBeNull();

    const { components } = JSON.parse(text);
    for (const bundle of ["dist/node", "dist/functions"]) {
      const listed = components
        .filter(({ properties }) => properties.some(({ value }) => value === bundle))
        .map(
          ({ name, version, licenses: [{ license, expression }] }) =>
            `# ${name} ${version} (${license?.id ?? expression})`,
        );
      expect(new Set(listed)).toEqual(new Set(shipped(`${bundle}/LICENCES.txt`).match(/^# \S+ \d\S* \(.*\)$/gm)));
    }
    const { devDependencies } = JSON.parse(shipped("package.json"));
    const purls = components.map(({ purl }) => purl);
    expect(purls).toContain(`pkg:npm/commander@${devDependencies.commander}`);
    expect(purls).toContain(`pkg:npm/%40aws-sdk/client-sesv2@${devDependencies["@aws-sdk/client-sesv2"]}`);
    expect(purls).not.toContain(`pkg:npm/vitest@${devDependencies.vitest}`);
  });

  test("demo, init, plan and run work", () => {
    expect(JSON.parse(bakeoff("demo", "--json")).decision.outcome).toBe("switch");
    bakeoff("init", "starter");
    expect(bakeoff("plan", "starter/suite.yaml")).toMatch(/fingerprint/i);
    expect(JSON.parse(bakeoff("run", join(recordedSuite(), "suite.json"), "--json")).decision.entry).toBe("next");
  });

  test("the library runs a suite and reads its report, and the construct synthesises, all with types", () => {
    // The user's own copies of the CDK and of Node's types.
    for (const name of ["aws-cdk-lib", "constructs"])
      symlinkSync(resolve("node_modules", name), join(project, "node_modules", name));
    writeFileSync(
      join(project, "app.ts"),
      `import { App, Stack } from "aws-cdk-lib";
       import { type Report, readReport, runSuite } from "bakeoff";
       import { assignArm } from "bakeoff/assign";
       import { Bakeoff } from "bakeoff/cdk";

       const { run } = await runSuite(${JSON.stringify(join(recordedSuite(), "suite.json"))});
       const report: Report = await readReport(run);
       // @ts-expect-error The outcome is one of four.
       report.decision.outcome === "maybe";
       const app = new App({ outdir: "cdk.out" });
       new Bakeoff(new Stack(app, "Mine"), "Evals", { sender: "evals@example.com" });
       const types = Object.values<{ Type: string }>(app.synth().getStackByName("Mine").template.Resources).map(({ Type }) => Type);
       console.log(report.decision.entry, assignArm({ experiment: "x", share: 1 }, 7), types.includes("AWS::StepFunctions::StateMachine"));`,
    );
    const flags = [
      "--strict",
      "--skipLibCheck",
      "--module",
      "nodenext",
      "--typeRoots",
      resolve("node_modules/@types"),
      "--types",
      "node",
    ];
    inProject(resolve("node_modules/.bin/tsc"), ...flags, "app.ts");
    expect(inProject(process.execPath, "app.js")).toBe("next challenger true\n");
  });
});
