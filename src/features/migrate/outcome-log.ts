import { fieldOf, fold } from "../../core/fields.ts";
import type { FileRow } from "../../files/file-row.ts";
import { FileError } from "../../files/problems.ts";
import type { ArmCounts as Outcomes } from "../../stats/online.ts";
import { quoted } from "../../text/abridge.ts";
import { count, list } from "../../text/format.ts";
import type { Arm } from "./assign.ts";

/** In order of standing. `good` is whether more of it is better. */
export const METRICS = {
  completed: {
    title: "task completion",
    good: true,
    columns: ["completed", "completion", "task_completed", "task_completion"],
  },
  escalated: { title: "escalation", good: false, columns: ["escalated", "escalation", "escalations"] },
  corrected: { title: "corrections", good: false, columns: ["corrected", "corrections", "correction"] },
};
export type Metric = keyof typeof METRICS;
const ALL_METRICS = Object.keys(METRICS) as Metric[];

export interface ArmTally {
  units: number;
  tasks: number;
  tasksSquared: number;
  /** `shares` sums each unit's share of tasks with that outcome. */
  outcomes: Record<Metric, Outcomes & { shares: number }>;
}

export interface OutcomeCounts extends Record<Arm, ArmTally> {
  /** These are in neither arm's figures. */
  inBothArms: number;
  /** Those that the log has. */
  metrics: Metric[];
}

export interface LogShape {
  unit?: string;
  /** The log's names for the incumbent's arm and the challenger's. */
  arms?: [string, string];
  firstTask?: boolean;
}

/** For each metric, the tasks in which it happened and in which it was logged. Flat, since there may be millions. */
type Unit = { arm: Arm | "both"; tasks: number } & Record<Metric | `${Metric}Logged`, number>;

const LOGGED = { completed: "completedLogged", escalated: "escalatedLogged", corrected: "correctedLogged" } as const;

const MOST_UNITS = 5_000_000;
const UNIT_COLUMNS = ["unit", "unit_id", "user", "user_id"];
const ARM_COLUMNS = ["arm", "variant", "group"];
const ARM_NAMES = [
  ["incumbent", "challenger"],
  ["control", "treatment"],
  ["a", "b"],
];
const YES = /^(true|t|yes|y)$/;
const NO = /^(false|f|no|n)$/;

function textIn({ fields }: FileRow, columns: string[]): string | undefined {
  for (const column of columns) {
    const value = fieldOf(fields, column);
    if (value !== undefined) return (typeof value === "string" ? value.trim() : JSON.stringify(value)) || undefined;
  }
  return undefined;
}

async function readUnits(file: string, rows: AsyncIterable<FileRow>, shape: LogShape): Promise<Map<string, Unit>> {
  const pairs = (shape.arms ? [shape.arms] : ARM_NAMES).map((pair) => pair.map(fold));
  const units = new Map<string, Unit>();
  const armNames: string[] = [];
  const seen = { yes: new Set<Metric>(), no: new Set<Metric>(), blank: new Set<Metric>() };
  for await (const row of rows) {
    const fail = (message: string): never => {
      throw new FileError(file, row.line, message);
    };
    const id =
      textIn(row, shape.unit ? [shape.unit] : UNIT_COLUMNS) ??
      fail(`The row has no ${quoted(shape.unit ?? "unit")}. Name the column that was randomised on with --unit.`);
    const written = textIn(row, ARM_COLUMNS) ?? fail('The row has no "arm". Log what `assignArm` returned.');
    const side =
      pairs.find((pair) => pair.includes(fold(written)))?.indexOf(fold(written)) ??
      fail(`The arm ${quoted(written)} is unknown. Name the two with --arms INCUMBENT,CHALLENGER.`);
    armNames[side] ??= written;
    if (fold(armNames[side]) !== fold(written)) {
      fail(`${quoted(written)} and ${quoted(armNames[side])} would count as one arm. Pass a log with only two.`);
    }
    const arm = side === 0 ? "incumbent" : "challenger";

    let unit = units.get(id);
    if (!unit) {
      if (units.size === MOST_UNITS) fail(`A log holds at most ${count(MOST_UNITS)} units. Pass a shorter period.`);
      unit = {
        arm,
        tasks: 0,
        completed: 0,
        escalated: 0,
        corrected: 0,
        completedLogged: 0,
        escalatedLogged: 0,
        correctedLogged: 0,
      };
      // A copy, or the ids would keep the whole text of the log in memory.
      units.set(structuredClone(id), unit);
    }
    if (unit.arm !== arm) unit.arm = "both";
    if (shape.firstTask && unit.tasks > 0) continue;
    unit.tasks++;
    for (const metric of ALL_METRICS) {
      const value = textIn(row, METRICS[metric].columns)?.toLowerCase();
      if (value === undefined) {
        seen.blank.add(metric);
        continue;
      }
      const times = YES.test(value) ? 1 : NO.test(value) ? 0 : Number(value);
      if (!Number.isInteger(times) || times < 0)
        fail(`\`${metric}\` is ${quoted(value)}. Write true, false or a count.`);
      const happened = times > 0;
      seen[happened ? "yes" : "no"].add(metric);
      unit[metric] += Number(happened);
      unit[LOGGED[metric]]++;
    }
  }
  // Read as unknown, the blanks would give both arms a rate of 100%, and hide any difference.
  const flag = [...seen.yes].find((metric) => seen.blank.has(metric) && !seen.no.has(metric));
  if (flag)
    throw new FileError(file, undefined, `\`${flag}\` is only ever true or blank. If blank means no, write false.`);
  return units;
}

const NONE = { hits: 0, units: 0, shares: 0 };
const emptyArm = (): ArmTally => ({
  units: 0,
  tasks: 0,
  tasksSquared: 0,
  outcomes: { completed: { ...NONE }, escalated: { ...NONE }, corrected: { ...NONE } },
});

/** One outcome for each unit and metric: it completed if all its tasks did, and escalated or corrected if any did. */
export async function tallyOutcomes(
  file: string,
  rows: AsyncIterable<FileRow>,
  shape: LogShape,
): Promise<OutcomeCounts> {
  const tally: OutcomeCounts = { incumbent: emptyArm(), challenger: emptyArm(), inBothArms: 0, metrics: [] };
  for (const unit of (await readUnits(file, rows, shape)).values()) {
    if (unit.arm === "both") {
      tally.inBothArms++;
      continue;
    }
    const arm = tally[unit.arm];
    arm.units++;
    arm.tasks += unit.tasks;
    arm.tasksSquared += unit.tasks ** 2;
    for (const metric of ALL_METRICS) {
      if (unit[LOGGED[metric]] === 0) continue;
      const [outcomes, share] = [arm.outcomes[metric], unit[metric] / unit[LOGGED[metric]]];
      outcomes.units++;
      outcomes.shares += share;
      if (METRICS[metric].good ? share === 1 : share > 0) outcomes.hits++;
    }
  }

  const arms = [tally.incumbent, tally.challenger];
  tally.metrics = ALL_METRICS.filter((metric) => arms.some(({ outcomes }) => outcomes[metric].units > 0));
  if (tally.metrics.length === 0 && tally.inBothArms === 0) {
    throw new FileError(file, undefined, `The log has no outcomes. It needs a column ${list(ALL_METRICS, "or")}.`);
  }
  return tally;
}
