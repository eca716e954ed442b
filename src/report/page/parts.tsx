import type { ComponentChildren, VNode } from "preact";
import type { Interval } from "../../core/interval.ts";
import { abridge } from "../../text/abridge.ts";
import { count } from "../../text/format.ts";
import type { Cell, Table } from "../../text/table.ts";
import type { Badge, Tone } from "../captions.ts";
import { along, type Scale } from "./scale.ts";

/** Sentences in which `commands` are set as code. */
export const Prose = ({ text }: { text: string }): VNode => (
  <>
    {abridge(text, 8000)
      .split(/`([^`]+)`/)
      .map((part, at) => (at % 2 ? <code>{part}</code> : part))}
  </>
);

export const Noted = ({ text, note }: Cell): VNode => (
  <>
    {text}
    {note && <small> {note}</small>}
  </>
);

export const BadgeView = ({ sign, word, tone }: Badge): VNode => (
  <span class={`mark ${tone}`}>
    <span aria-hidden="true">{sign}</span> {word}
  </span>
);

/** A rate and its interval, on a track that runs the width of `scale`. */
export const RangeBar = ({ rate, scale, tone }: { rate: Interval; scale: Scale; tone: Tone }): VNode => (
  <svg height="12" class={tone} aria-hidden="true">
    <line class="track" x2="100%" y1="6" y2="6" />
    <line class="span" x1={along(scale.share(rate.lower))} x2={along(scale.share(rate.upper))} y1="6" y2="6" />
    {rate.estimate !== null && <circle class="dot" cx={along(scale.share(rate.estimate))} cy="6" r="3" />}
  </svg>
);

export const Hint = ({ text }: { text: string }): VNode => (
  <p class="hint">
    <Prose text={text} />
  </p>
);

/** Says what a bounded list left out. */
export const Rest = ({ of, shown, what }: { of: number; shown: number; what: string }): VNode | null =>
  of > shown ? <Hint text={`Showing ${count(shown)} of ${count(of)} ${what}. All are in report.json.`} /> : null;

export const Part = (props: { title: string; hint?: string; children: ComponentChildren }): VNode => (
  <div class="part">
    <h3>{props.title}</h3>
    {props.hint && <Hint text={props.hint} />}
    {props.children}
  </div>
);

export function DataTable({ columns, rows }: Table): VNode {
  const classOf = (at: number): string => (columns[at]?.figure ? "figure" : "words");
  return (
    <div class="scroll">
      <table>
        <thead>
          <tr>
            {columns.map(({ title }, at) => (
              <th scope="col" class={classOf(at)}>
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr>
              {row.map((cell, at) =>
                at === 0 ? (
                  <th scope="row" class="words">
                    {Noted(cell)}
                  </th>
                ) : (
                  <td class={classOf(at)}>{Noted(cell)}</td>
                ),
              )}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** A table with a column for each entry, whose cells hold small plots. */
export const Matrix = (props: { corner: string; heads: Cell[]; rows: [Cell, ComponentChildren[]][] }): VNode => (
  <div class="scroll">
    <table class="matrix">
      <thead>
        <tr>
          {[{ text: props.corner }, ...props.heads].map((head) => (
            <th scope="col">{Noted(head)}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {props.rows.map(([name, cells]) => (
          <tr>
            <th scope="row" class="words">
              {Noted(name)}
            </th>
            {cells.map((cell) => (
              <td>{cell}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  </div>
);
