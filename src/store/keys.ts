import { hash } from "node:crypto";
import type { Shard } from "./store.ts";

/** A plain name stands for itself. Any other gets a hash, so that no two names share a key on any file system. */
export function slug(name: string): string {
  if (/^[a-z0-9][a-z0-9-]{0,39}$/.test(name)) return name;
  const readable = name.toLowerCase().match(/[a-z0-9]+/g) ?? ["x"];
  return `${readable.join("-").slice(0, 29)}_${hash("sha256", name).slice(0, 10)}`;
}

export const shardName = ({ entry, seed, chunk }: Shard): string => `${entry}-${seed}-${chunk}`;
export const shardPath = (shard: Shard): string => `${shard.run}/${shardName(shard)}`;

export const REPORT_FILES = ["report.html", "report.md", "email.eml", "report.json"] as const;
export type ReportFile = (typeof REPORT_FILES)[number];

/** No run id starts with `_`. */
export const SUITE_PAGES = "reports/_suites";
export const SUITE_PAGE_FILES = ["latest.html", "history.html", "latest.json"] as const;

export const keys = {
  blob: (name: string) => `blobs/${name}.jsonl`,
  spec: (run: string) => `plans/${run}.json`,
  pushedSuite: (name: string) => `suites/${slug(name)}.json`,
  calibration: (judgeHash: string) => `calibrations/${judgeHash}.json`,
  report: (run: string, file: ReportFile) => `reports/${run}/${file}`,
  notice: (suite: string, about: string) => `notices/${slug(suite)}/${slug(about)}.eml`,
  suitePage: (name: string, file: (typeof SUITE_PAGE_FILES)[number]) => `${SUITE_PAGES}/${slug(name)}/${file}`,
};

/** The collections of `Records`. A run's ledger and batches are written often, so each run has its own. */
export const collections = {
  runs: "runs",
  suites: "suites",
  watches: "watches",
  requests: "requests",
  heartbeats: "heartbeats",
  quotas: "quotas",
  manifests: "manifests",
  deletions: "deletions",
  locks: "locks",
  /** By run, for each suite. */
  looks: (suite: string) => `looks-${suite}`,
  ledger: (run: string) => `ledger-${run}`,
  batches: (run: string) => `batches-${run}`,
};
