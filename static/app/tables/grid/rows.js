/** The lines of a grid. Each is drawn again only when its own props change. */

import { ChevronDown, ChevronRight, Plus, TriangleAlert } from "icons";
import { Component } from "preact";
import { formatNumber } from "../../format.js";
import { html } from "../../html.js";
import { gettext } from "../../i18n.js";
import { Icon } from "../../ui/icon.js";
import { displayText, isNumeric, isWritable } from "../values.js";
import { counted, TOTALS } from "../words.js";
import { cellOf } from "./cursor.js";
import { drawValue } from "./value.js";

/** @import {ComponentChildren} from "preact" */
/** @import {Column, Field, Spot, Summed} from "../state.js" */
/** @import {Row} from "../types.js" */

/**
 * @typedef {object} LineProps
 * @property {number} line
 * @property {Column[]} columns Of which those `from` one `to` another are drawn.
 * @property {number} from
 * @property {number} to
 * @property {number} active The cursor's column if it is on this line, else -1.
 * @property {number} left The first selected column, if any is.
 * @property {number} right
 * @property {number} [top] In pixels. The header and the totals have none.
 */

/** A screen reader speaks when this changes. @param {Spot} spot */
export const cellId = ({ line, column }) => `cell-${line}-${column}`;

/** @template {object} Props @param {(props: Props) => ComponentChildren} draw */
const pure = (draw) =>
  /** @extends {Component<Props>} */
  class extends Component {
    /** @param {Props} next */
    shouldComponentUpdate(next) {
      const keys = /** @type {(keyof Props)[]} */ (Object.keys(next));
      return keys.some((key) => next[key] !== this.props[key]);
    }
    render() {
      return draw(this.props);
    }
  };

/**
 * @param {LineProps} props @param {string} kind @param {ComponentChildren} lead In the gutter.
 * @param {(field: Field, column: Column) => object} cell The attributes and children of a cell.
 */
export function drawLine({ line, columns, from, to, active, left, right, top }, kind, lead, cell) {
  const cells = columns.slice(from, to + 1).map((column, place) => {
    const index = from + place;
    return html`<div key=${column.field.id} role="gridcell" aria-colindex=${index + 2}
      id=${cellId({ line, column: index })} data-active=${index === active || undefined}
      aria-selected=${index >= left && index <= right}
      data-column=${index} data-end=${isNumeric(column.field) || undefined}
      style=${{ left: `${column.left}px`, width: `${column.width}px` }}
      ...${cell(column.field, column)} />`;
  });
  return html`<div role="row" class="line ${kind}" aria-rowindex=${line + 2} data-line=${line}
    style=${top === undefined ? null : { top: `${top}px` }}>
    <div role="rowheader" class="gutter" aria-colindex="1">${lead}</div>
    ${cells}
  </div>`;
}

/** @type {Record<string, string | undefined>} */
const STATES = {
  pending: gettext("Being calculated"),
  failed: gettext("Not saved"),
  conflict: gettext("Not saved: somebody else changed this cell"),
};

export const RecordLine = pure(
  /** @param {LineProps & {index: number, record?: Row, failure?: string,
   *   unsaved: Parameters<typeof cellOf>[2]}} props */
  (props) => {
    const { index, record, unsaved, failure } = props;
    const isBlank = record && record.id < 0 && !unsaved;
    const lead = isBlank
      ? html`<${Icon} of=${Plus} /><span class="visually-hidden">${gettext("New record")}</span>`
      : html`${failure && html`<span title=${failure}><${Icon}
        of=${TriangleAlert} /></span>`}${index + 1}`;
    return drawLine(props, isBlank ? "blank" : "", lead, (field) => {
      if (!record) return { "data-state": "loading" };
      const { value, state, error, runId } = cellOf(record, field, unsaved);
      const remark = state && STATES[state];
      return {
        "data-state": error ? "error" : state,
        "data-written": runId && "",
        "aria-readonly": !isWritable(field),
        children: [
          error ?? (state === "pending" || isBlank ? null : drawValue(field, value)),
          remark && html`<span class="visually-hidden"> (${remark})</span>`,
        ],
      };
    });
  },
);

/** @param {Summed | null} group @param {Field} field */
export function drawTotal(group, field) {
  const place = group?.measures.findIndex((measure) => measure.field === field.id) ?? -1;
  if (!group || place < 0) return null;
  const [how, value, skipped] = [
    group.measures[place].function,
    group.values[place],
    group.skipped[place],
  ];
  const isCount = !["sum", "average", "min", "max"].includes(how);
  const { decimals = how === "average" ? 2 : undefined } = field.options;
  const text = isCount
    ? formatNumber(Number(value))
    : displayText({ ...field, options: { ...field.options, decimals } }, value);
  const warning = counted(gettext("Cells left out, such as errors: %(count)s"), skipped);
  return html`<span class="total" title=${skipped ? `${text}\n${warning}` : text}>
    ${skipped > 0 && html`<span role="img" aria-label=${warning}><${Icon}
      of=${TriangleAlert} /></span>`}
    <small>${TOTALS[how]}</small> ${text}
  </span>`;
}

export const GroupLine = pure(
  /** @param {LineProps & {group: Summed, isFolded: boolean, fields: Field[]}} props */
  (props) => {
    const { group, isFolded, fields, columns } = props;
    const keys = group.key.map((key, place) => {
      const field = fields.find(({ id }) => id === group.by[place]);
      const isEmpty = key === null || !field;
      const label = isEmpty ? gettext("(empty)") : drawValue(field, key);
      return html`<strong title=${field?.name}>${label}</strong>`;
    });
    const lead = html`<span role="img"
      aria-label=${isFolded ? gettext("Folded group") : gettext("Group")}>
      <${Icon} of=${isFolded ? ChevronRight : ChevronDown} />
    </span>
    <span class="heading">${keys}<small>${formatNumber(group.count)}</small></span>`;
    return drawLine(props, "group", lead, (field) => ({
      children: field === columns[0].field ? [] : [drawTotal(group, field)],
    }));
  },
);
