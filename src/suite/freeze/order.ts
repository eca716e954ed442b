import { byText, sha256 } from "../../core/hash.ts";
import { looks } from "../../stats/looks.ts";
import type { CaseOutline, KeptCase } from "../case.ts";
import type { Settings } from "../settings.ts";
import type { KeptRow, Snapshot } from "../snapshot.ts";

export const isCapability = ({ kind }: CaseOutline): boolean => kind !== "regression";

/** Cases of one cluster are one unit of evidence. A case with no cluster is its own. */
export const unitOf = ({ id, cluster }: CaseOutline): string =>
  cluster === undefined ? `case ${id}` : `cluster ${cluster}`;

/** Ordered by a hash of each unit's name, so neither the order in the files nor any other case moves a unit. */
function shuffledUnits(cases: KeptCase[]): KeptCase[][] {
  const units = new Map<string, KeptCase[]>();
  for (const testCase of cases) {
    const name = unitOf(testCase.outline);
    if (!units.get(name)?.push(testCase)) units.set(name, [testCase]);
  }
  return [...units]
    .map(([name, members]) => ({ name, members, rank: Number.parseInt(sha256(name).slice(0, 12), 16) }))
    .sort((a, b) => a.rank - b.rank || byText(a.name, b.name))
    .map(({ members }) => members.sort((a, b) => byText(a.outline.id, b.outline.id)));
}

/** Lays the cases out as a snapshot's rows. */
export function orderRows(
  settings: Settings,
  cases: KeptCase[],
): { ordered: KeptRow[] } & Pick<Snapshot, "rows" | "looks"> {
  const { variants, tuningShare, decision } = settings;
  const units = shuffledUnits(cases.filter(({ outline }) => isCapability(outline)));
  const heldOut = variants ? Math.max(1, Math.round(tuningShare * units.length)) : 0;
  const tuning = units
    .splice(0, heldOut)
    .flat()
    .flatMap(
      ({ outline, whole }) =>
        variants?.map((_, variant) => ({ outline, whole: () => ({ ...whole(), variant }) })) ?? [],
    );
  const regression = shuffledUnits(cases.filter(({ outline }) => !isCapability(outline))).flat();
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
