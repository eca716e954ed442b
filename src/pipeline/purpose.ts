import type { Results } from "../analysis/results/results.ts";
import { NotFoundError } from "../core/errors.ts";
import type { Report } from "../core/report.ts";
import type { Halt, Origin, Run } from "../core/run.ts";
import type { Mail } from "../report/mail.ts";
import { noticeMail, reportMail } from "../report/mail.ts";
import { keys } from "../store/keys.ts";
import { type Manifest, readReportFile } from "../store/manifest.ts";
import type { RunSpec } from "../store/run-spec.ts";
import { readReport, readSpec } from "../store/runs.ts";
import type { Store } from "../store/store.ts";
import { recordLooks } from "./looks-taken.ts";
import { buildReport, publishReport } from "./publish.ts";
import { readResults } from "./results.ts";

const resultOf = ({ decision: { outcome, entry }, simulated, entries }: Report): Run["result"] => ({
  outcome,
  entry,
  simulated,
  entries: entries.map(({ id, model, system, passRate }) => ({ id, model, system, passRate })),
});

/** What a run makes of its trials. */
interface Purpose {
  /** Publishes what an attempt has found, and returns what its record and its manifest keep of that. */
  publish(
    store: Store,
    spec: RunSpec,
    results: Results,
    halt: Halt | null,
  ): Promise<Pick<Run, "result"> & Pick<Manifest, "reports">>;
  /** With `save`, a report that had to be made is published too. */
  report(store: Store, run: Run, save: boolean): Promise<Report>;
  /** Tells how an attempt ended. */
  mail(store: Store, run: Run): Promise<Mail | undefined>;
}

const DECIDING: Purpose = {
  async publish(store, spec, results, halt) {
    const report = await buildReport(store, spec, results, halt);
    const reports = await publishReport(store, spec, results, report);
    if (report.complete) await recordLooks(store, spec, results, report);
    return { result: resultOf(report), reports };
  },

  // For a run that is at work or was cut short, it is of what is stored so far.
  async report(store, run, save) {
    if (run.result) return readReport(store, run.id);
    const spec = await readSpec(store, run.id);
    const results = await readResults(store, spec);
    const report = await buildReport(store, spec, results, run.halt);
    if (save) await publishReport(store, spec, results, report);
    return report;
  },

  async mail(store, { id, suite, status, halt }) {
    if (status === "failed") {
      return noticeMail(`${suite}: run ${id} failed`, [
        `Run ${id} of ${suite} failed before it reached a decision. ${halt?.message}`,
        `Every reply that arrived is stored. \`bakeoff resume ${id}\` goes on from there, and pays for none of them again.`,
      ]);
    }
    const page = (await readReportFile(store, id, "report.html")) ?? "";
    return reportMail(await readReport(store, id), page, store.files.locate(keys.report(id, "report.html")));
  },
};

/** Its stored replies are all that it is for. */
const LABELLING: Purpose = {
  publish: async () => ({ result: null, reports: {} }),
  async report(_, { id }) {
    throw new NotFoundError(`Run ${id} labels a sample, and has no report. \`bakeoff sample\` writes its set.`);
  },
  mail: async () => undefined,
};

export const purposeOf = ({ origin }: { origin: Origin }): Purpose => (origin.kind === "labels" ? LABELLING : DECIDING);
