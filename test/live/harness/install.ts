import { spawnSync } from "node:child_process";
import { hash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "bakeoff");
const PREFIX = join(CACHE, "live");
const PACKAGES = ["llama.cpp=9222=cpu*", "python=3.12", "uv=0.12.21"];
const REQUIREMENTS = join(import.meta.dirname, "requirements.txt");

export const MODELS = join(CACHE, "models");
export const SMALL = "SmolLM2-135M-Instruct";
export const LARGE = "SmolLM2-360M-Instruct";
export const QUANTISED = `${SMALL}-2bit`;

/** A model is made once. After changing its revision or the converter, delete its file. */
const REVISIONS = {
  [SMALL]: "12fd25f77366fa6b3b4b768ec3050bf629380bac",
  [LARGE]: "a10cc1512eabd3dde888204e902eca88bddb4951",
};
/** convert.py's exit status when the hub does not give the model. */
const NOT_ON_OFFER = 3;

export const program = (name: string) => join(PREFIX, "bin", name);
export const fileOf = (model: string) => join(MODELS, `${model}.gguf`);

function run(command: string, args: string[]) {
  const env = { ...process.env, HF_HUB_DISABLE_TELEMETRY: "1", HF_HUB_DISABLE_PROGRESS_BARS: "1" };
  const { error, status, stdout, stderr } = spawnSync(command, args, { env, encoding: "utf8" });
  if (error) throw new Error(`The live tests need ${command}, which did not start: ${error.message}`);
  if (status !== 0) throw Object.assign(new Error(`${command} failed:\n${stdout}${stderr}`), { status });
}

/** An environment cannot be moved into place, so a stamp, written last, marks it as whole. */
function installPrograms() {
  const stamp = join(PREFIX, hash("sha256", PACKAGES + readFileSync(REQUIREMENTS, "utf8")));
  if (existsSync(stamp)) return;
  console.log(`Installing llama.cpp and LiteLLM into ${PREFIX}.`);
  rmSync(PREFIX, { recursive: true, force: true });
  run("micromamba", ["create", "-y", "-q", "-p", PREFIX, "--override-channels", "-c", "conda-forge", ...PACKAGES]);
  const options = ["--no-deps", "--no-cache", "--python", program("python")];
  run(program("uv"), ["pip", "install", ...options, "-r", REQUIREMENTS]);
  writeFileSync(stamp, "");
}

/** The file gets its name only once it is whole. */
function installModel(model: string, write: (file: string) => void) {
  if (existsSync(fileOf(model))) return;
  console.log(`Making ${fileOf(model)}.`);
  const folder = join(CACHE, "unfinished-model");
  rmSync(folder, { recursive: true, force: true });
  for (const each of [folder, MODELS]) mkdirSync(each, { recursive: true });
  write(join(folder, "model.gguf"));
  renameSync(join(folder, "model.gguf"), fileOf(model));
  rmSync(folder, { recursive: true });
}

const download = (model: string) =>
  installModel(model, (file) =>
    run(program("python"), [join(import.meta.dirname, "convert.py"), `HuggingFaceTB/${model}`, REVISIONS[model], file]),
  );

export default function install() {
  installPrograms();
  download(SMALL);
  // Two-bit blocks fit only these tensors of so narrow a model.
  const twoBits = ["--allow-requantize", "--tensor-type", "ffn_down=q2_k"];
  installModel(QUANTISED, (file) => run(program("llama-quantize"), [...twoBits, fileOf(SMALL), file, "Q4_0"]));
  try {
    download(LARGE);
  } catch (error) {
    if (error.status !== NOT_ON_OFFER) throw error;
    console.warn(`${LARGE} cannot be had, so its tests are skipped. ${SMALL} meets only its own 2-bit quantisation.`);
  }
}
