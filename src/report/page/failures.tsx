import type { ComponentChildren, VNode } from "preact";
import { Severity } from "../../core/grade.ts";
import type { CaseList, EntryReport, Report } from "../../core/report.ts";
import { brief } from "../../text/abridge.ts";
import { count, percent, percentRange, plural, UNKNOWN } from "../../text/format.ts";
import type { Cell } from "../../text/table.ts";
import { nameOf } from "../captions.ts";
import { Matrix, Noted, Part, RangeBar, Rest } from "./parts.tsx";
import { along, linearScale } from "./scale.ts";

const MOST_SLICES = 30;
const MOST_ERRORS = 15;
const MOST_CONFUSIONS = 4;
const MOST_IDS = 6;
const ALL_RATES = linearScale([0, 1]);

/** Lines up the entries' items by key: for each key, one item or nothing per entry. */
function across<Item>(lists: Item[][], keyOf: (item: Item) => string): { first: Item; items: (Item | undefined)[] }[] {
  const rows = new Map<string, { first: Item; items: (Item | undefined)[] }>();
  for (const [at, list] of lists.entries()) {
    for (const item of list) {
      const row = rows.get(keyOf(item)) ?? { first: item, items: lists.map(() => undefined) };
      row.items[at] = item;
      rows.set(keyOf(item), row);
    }
  }
  return [...rows.values()];
}

type SliceRate = EntryReport["slices"][number];

function sliceCell(rate: SliceRate | undefined): ComponentChildren {
  if (!rate) return UNKNOWN;
  return (
    <div title={`${percentRange(rate.passRate)}, on ${plural(rate.cases, "case")}`}>
      {percent(rate.passRate.estimate)}
      <RangeBar rate={rate.passRate} scale={ALL_RATES} tone="calm" />
    </div>
  );
}

export function Slices({ report: { entries, plan } }: { report: Report }): VNode | null {
  const guards = new Set(plan.guardSlices);
  const slices = across(
    entries.map((entry) => entry.slices.filter(({ passRate }) => passRate.estimate !== null)),
    ({ slice }) => slice,
  )
    .map(({ first: { slice }, items }) => ({
      slice,
      items,
      guard: guards.has(slice),
      cases: Math.max(...items.map((item) => item?.cases ?? 0)),
    }))
    .sort((a, b) => Number(b.guard) - Number(a.guard) || b.cases - a.cases);
  if (slices.length === 0) return null;
  const shown = slices.slice(0, MOST_SLICES);
  const hint =
    "Pass rate with its interval, on a scale from 0 to 100%. A guard, or a collapse on any slice, can hold a switch back.";
  return (
    <Part title="Entries by slice" hint={hint}>
      <Matrix
        corner="Slice"
        heads={entries.map(nameOf)}
        rows={shown.map(({ slice, items, guard, cases }) => [
          { text: brief(slice), note: `${guard ? "guard, " : ""}${plural(cases, "case")}` },
          items.map(sliceCell),
        ])}
      />
      <Rest of={slices.length} shown={shown.length} what="slices, guards first and then by size" />
    </Part>
  );
}

const total = (items: ({ trials: number } | undefined)[]): number =>
  items.reduce((sum, item) => sum + (item?.trials ?? 0), 0);

/** Bars show shares of an entry's graded trials, so that entries which ran fewer cases compare fairly. */
function Errors({ entries }: Report): VNode | null {
  const gravity = (severity: Severity): number => Severity.options.indexOf(severity);
  const errors = across(
    entries.map((entry) => entry.errors),
    ({ severity, type }) => `${severity} ${type}`,
  ).sort((a, b) => gravity(b.first.severity) - gravity(a.first.severity) || total(b.items) - total(a.items));
  if (errors.length === 0) return null;
  const shown = errors.slice(0, MOST_ERRORS).map(({ first, items }) => ({
    ...first,
    cells: entries.map(({ trials: { passed, failed } }, at) => {
      const trials = items[at]?.trials ?? 0;
      return passed + failed === 0 ? null : { trials, share: trials / (passed + failed) };
    }),
  }));
  const longest = Math.max(...shown.flatMap(({ cells }) => cells.map((cell) => cell?.share ?? 0)));
  const tones = { critical: "bad", major: "warn", minor: "plain" };
  return (
    <Part
      title="Errors by type"
      hint="Failed trials by their worst error, and their share of the entry's graded trials."
    >
      <Matrix
        corner="Error"
        heads={entries.map(nameOf)}
        rows={shown.map(({ type, severity, cells }) => [
          { text: brief(type), note: severity },
          cells.map((cell) =>
            cell ? (
              <>
                <Noted text={count(cell.trials)} note={cell.trials ? `(${percent(cell.share)})` : ""} />
                <svg height="8" class={tones[severity]} aria-hidden="true">
                  <rect class="bar" width={along(cell.share / longest)} height="8" />
                </svg>
              </>
            ) : (
              UNKNOWN
            ),
          ),
        ])}
      />
      <Rest of={errors.length} shown={shown.length} what="error types, gravest first" />
    </Part>
  );
}

const ListPart = (props: { title: string; hint: string; rows: [Cell, ComponentChildren][] }): VNode | null =>
  props.rows.length === 0 ? null : (
    <Part title={props.title} hint={props.hint}>
      <dl class="facts">{props.rows.map(([name, body]) => [<dt>{Noted(name)}</dt>, <dd>{body}</dd>])}</dl>
    </Part>
  );

const Confusions = ({ entries }: Report): VNode | null =>
  ListPart({
    title: "Commonest confusions",
    hint: "Expected → given, where it happened more than once.",
    rows: entries.flatMap((entry): [Cell, ComponentChildren][] => {
      const repeated = entry.confusions.filter(({ trials }) => trials > 1).slice(0, MOST_CONFUSIONS);
      const lines = repeated.map(({ expected, given, trials }) => (
        <div>
          <code>{brief(expected)}</code> → <code>{brief(given) || "nothing"}</code>{" "}
          <small>{plural(trials, "trial")}</small>
        </div>
      ));
      return lines.length > 0 ? [[nameOf(entry), lines]] : [];
    }),
  });

/** `anchors` holds the address of each case that is on the page. */
function FixesAndBreaks({ entries }: Report, anchors: Map<string, string>): VNode | null {
  const line = (verb: string, cases: CaseList): VNode => {
    const ids = cases.ids.slice(0, MOST_IDS);
    return (
      <div>
        <b>
          {verb} {count(cases.count)}
        </b>{" "}
        <small>
          {ids.map((id, at) => [
            at > 0 && ", ",
            anchors.has(id) ? <a href={anchors.get(id)}>{brief(id)}</a> : brief(id),
          ])}
          {cases.count > ids.length && " …"}
        </small>
      </div>
    );
  };
  return ListPart({
    title: "Cases fixed and broken",
    hint: "Against the incumbent, by the majority of each case's seeds.",
    rows: entries.flatMap((entry): [Cell, ComponentChildren][] =>
      entry.fixes && entry.breaks && entry.fixes.count + entry.breaks.count > 0
        ? [[nameOf(entry), [line("Fixes", entry.fixes), line("Breaks", entry.breaks)]]]
        : [],
    ),
  });
}

export function failureSection(report: Report, anchors: Map<string, string>): VNode | null {
  const [errors, confusions, changed] = [Errors(report), Confusions(report), FixesAndBreaks(report, anchors)];
  if (!errors && !changed && !confusions) return null;
  return (
    <>
      {errors}
      <div class="pair">
        {changed}
        {confusions}
      </div>
    </>
  );
}
