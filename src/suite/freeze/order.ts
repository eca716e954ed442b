import { byText, sha256 } from "../../core/hash.ts";
import { looks } from "../../stats/looks.ts";
import type { Case } from "../case.ts";
import type { Settings } from "../settings.ts";
import type { Row, Snapshot } from "../snapshot.ts";

export const isCapability = ({ kind }: Case): boolean => kind !== "regression";

/** Cases of one cluster are one unit of evidence. A case with no cluster is its own. */
export const unitOf = ({ id, cluster }: Case): string => (cluster === undefined ? `case ${id}` : `cluster ${cluster}`);

/** Ordered by a hash of each unit's name, so neither the order in the files nor any other case moves a unit. */
function shuffledUnits(cases: Case[]): Case[][] {
  const units = new Map<string, Case[]>();
  for (const testCase of cases) {
    const name = unitOf(testCase);
    if (!units.get(name)?.push(testCase)) units.set(name, [testCase]);
  }
  return [...units]
    .map(([name, members]) => ({ name, members, rank: Number.parseInt(sha256(name).slice(0, 12), 16) }))
    .sort((a, b) => a.rank - b.rank || byText(a.name, b.name))
    .map(({ members }) => members.sort((a, b) => byText(a.id, b.id)));
}

/** Lays the cases out as a snapshot's rows. */
export function orderRows(settings: Settings, cases: Case[]): { ordered: Row[] } & Pick<Snapshot, "rows" | "looks"> {
  const { variants, tuningShare, decision } = settings;
  const units = shuffledUnits(cases.filter(isCapability));
  const heldOut = variants ? Math.max(1, Math.round(tuningShare * units.length)) : 0;
  const tuning = units
    .splice(0, heldOut)
    .flat()
    .flatMap((testCase) => variants?.map((_, variant) => ({ ...testCase, variant })) ?? []);
  const regression = shuffledUnits(cases.filter((testCase) => !isCapability(testCase))).flat();
  const capability = units.flat();

  const start = tuning.length + regression.length;
  const planned = decision.earlyStop ? looks(units.length) : [{ units: units.length, share: 1 }];
  return {
    ordered: [...tuning, ...regression, ...capability],
    rows: { tuning: tuning.length, regression: regression.length, capability: capability.length },
    looks: planned.map((look) => ({
      rows: units.slice(0, look.units).reduce((sum, members) => sum + members.length, start),
      ...look,
    })),
  };
}
