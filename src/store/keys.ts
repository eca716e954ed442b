import { hash } from "node:crypto";
import type { Shard } from "./store.ts";

/** A plain name stands for itself. Any other gets a hash, so that no two names share a key on any file system. */
export function slug(name: string): string {
  if (/^[a-z0-9][a-z0-9-]{0,39}$/.test(name)) return name;
  const readable = name.toLowerCase().match(/[a-z0-9]+/g) ?? ["x"];
  return `${readable.join("-").slice(0, 29)}_${hash("sha256", name).slice(0, 10)}`;
}

export const shardPath = ({ run, entry, seed, chunk }: Shard): string => `${run}/${entry}-${seed}-${chunk}`;

export const keys = {
  blob: (name: string) => `blobs/${name}.jsonl`,
  spec: (run: string) => `plans/${run}.json`,
  pushedSuite: (name: string) => `suites/${slug(name)}.json`,
  calibration: (judgeHash: string) => `calibrations/${judgeHash}.json`,
  report: (run: string, file: "report.json" | "report.html" | "report.md" | "email.eml") => `reports/${run}/${file}`,
  notice: (suite: string, about: string) => `notices/${slug(suite)}/${slug(about)}.eml`,
  /** No run id starts with `_`. */
  suitePage: (name: string, file: "latest.html" | "latest.json" | "history.html") =>
    `reports/_suites/${slug(name)}/${file}`,
};

/** The collections of `Records`. A run's ledger and batches are written often, so each run has its own. */
export const collections = {
  runs: "runs",
  suites: "suites",
  watches: "watches",
  requests: "requests",
  heartbeats: "heartbeats",
  quotas: "quotas",
  /** By run, for each suite. */
  looks: (suite: string) => `looks-${suite}`,
  ledger: (run: string) => `ledger-${run}`,
  batches: (run: string) => `batches-${run}`,
};
