import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { App } from "aws-cdk-lib";
import { bakeoffStack } from "../../infra/stack.ts";
import { packageFile } from "../../src/files/package-file.ts";

export const buildFunctions = () =>
  execFileSync(process.execPath, ["--import", "tsx", "scripts/build.ts", "functions"], {
    cwd: packageFile("."),
    stdio: "inherit",
  });

/** An app that writes to `outdir`, with bundles to package. */
export function newApp(outdir, context = {}) {
  if (!existsSync(packageFile("dist/functions"))) buildFunctions();
  return new App({ outdir, context });
}

/** The template that `npm run deploy` would deploy. */
export function synthesise(outdir, context = {}, props = {}) {
  const app = newApp(outdir, context);
  const { stackName } = bakeoffStack(app, props);
  return app.synth().getStackByName(stackName).template;
}

export const resourcesOf = (template, type) =>
  Object.entries(template.Resources).filter(([, { Type }]) => Type === type);
