import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type BuildOptions, build } from "esbuild";
import { type BundledPackage, billOfMaterials } from "./bill-of-materials.ts";

// Everything is bundled: loading the SDKs file by file would take longer than a small run does, and installing them
// whole would take 180 MB.
const bundled = {
  bundle: true,
  platform: "node",
  format: "esm",
  target: "node20",
  mainFields: ["module", "main"],
  minifyWhitespace: true,
  minifySyntax: true,
  metafile: true,
  logLevel: "warning",
  // Bundled CommonJS libraries still call require() for Node's own modules.
  banner: {
    js: 'import { createRequire as newRequire } from "node:module"; const require = newRequire(import.meta.url);',
  },
} satisfies BuildOptions;

const SANDBOX_THREAD = "src/grading/sandbox-thread.mjs";

const packages: BundledPackage[] = [];

/** Bundles into `outdir`, with the licences of the libraries that went in. */
async function bundle(outdir: string, options: BuildOptions): Promise<void> {
  const { metafile } = await build({ ...bundled, ...options, outdir, metafile: true });
  const inputs = Object.keys(metafile.inputs);
  // The scripts' thread is started by its file, which must lie beside the code that starts it.
  for (const [path, output] of Object.entries(metafile.outputs)) {
    if (!output.inputs["src/grading/sandbox.ts"]?.bytesInOutput) continue;
    const outfile = join(dirname(path), basename(SANDBOX_THREAD));
    inputs.push(...Object.keys((await build({ ...bundled, entryPoints: [SANDBOX_THREAD], outfile })).metafile.inputs));
  }
  const folders = inputs.flatMap((path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
  const notices = [...new Set(folders)].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
    packages.push({ name, version, license, outdir });
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    return [
      `# ${name} ${version} (${license})`,
      ...files.map((file) => readFileSync(`${folder}/${file}`, "utf8")),
    ].join("\n\n");
  });
  writeFileSync(`${outdir}/LICENCES.txt`, notices.join("\n\n"));
}

const TARGETS: Record<string, (outdir: string) => Promise<unknown>> = {
  async node(outdir) {
    const entryPoints = { bakeoff: "src/cli/bakeoff.ts", index: "src/index.ts", cdk: "infra/index.ts" };
    await bundle(outdir, { entryPoints, splitting: true, external: ["aws-cdk-lib", "constructs"] });
    // Alone and unbundled, since it must run in any JavaScript runtime.
    await build({ entryPoints: ["src/features/migrate/assign.ts"], outdir, format: "esm", target: "es2018" });
  },
  functions: (outdir) =>
    bundle(outdir, {
      target: "node24",
      entryPoints: ["functions/*.ts"],
      entryNames: "[name]/index",
      outExtension: { ".js": ".mjs" },
    }),
  types: async (outdir) =>
    execFileSync(
      process.execPath,
      ["node_modules/typescript/bin/tsc", "-p", "tsconfig.types.json", "--outDir", outdir],
      { stdio: "inherit" },
    ),
};

const asked = process.argv.slice(2);
for (const [name, make] of Object.entries(TARGETS)) {
  if (asked.length > 0 && !asked.includes(name)) continue;
  rmSync(`dist/${name}`, { recursive: true, force: true });
  await make(`dist/${name}`);
}
// It covers every bundle, so only a whole build can write it.
if (asked.length === 0) writeFileSync("dist/bom.cdx.json", `${JSON.stringify(billOfMaterials(packages), null, 2)}\n`);
