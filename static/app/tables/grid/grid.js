/** Draws only the cells in sight. Focus stays on the grid, which names its active cell. */

import { useEffect, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { html } from "../../html.js";
import { showFailure } from "../../store/session.js";
import { CellBar } from "./cell-bar.js";
import { paste } from "./commands.js";
import { Cursor } from "./cursor.js";
import { Foot, Head } from "./edges.js";
import { Editor } from "./editor.js";
import { LINE, slotsOf } from "./geometry.js";
import { pressed } from "./keys.js";
import { GridMenu } from "./menu.js";
import { pointerHandlers } from "./pointer.js";
import { cellId, GroupLine, RecordLine } from "./rows.js";
import { useViewport } from "./viewport.js";

/** @import {Table} from "../store/table.js" */

const DIGIT_WIDTH = 8;
/** Lines are placed from a multiple of this, which keeps lengths short and seldom changes. */
const STRETCH = 1000;

/** @param {{table: Table}} props */
export function Grid({ table }) {
  const cursor = useMemo(() => new Cursor(table), [table]);
  const box = useRef(/** @type {HTMLElement | null} */ (null));
  const [lines, columns] = [table.lines.value, cursor.columns.value];
  const gutter = Math.max(String(lines.count).length, 2) * DIGIT_WIDTH + 34;
  const view = useViewport(box, cursor, gutter);
  const pointer = useMemo(() => pointerHandlers(cursor), [cursor]);
  const [at, range, editing] = [cursor.at.value, cursor.range.value, cursor.editing.value];

  useLayoutEffect(() => {
    table.rows.want([...lines.indexes(view.first, view.last), ...lines.indexes(at.line, at.line)]);
  }, [lines, view.first, view.last, at.line]);
  useLayoutEffect(() => cursor.keepRecord(), [lines, table.rows.pages.value, at.line]);
  useLayoutEffect(() => cursor.move({ ...at, line: Math.min(at.line, 0) }), [table.query.value]);
  useLayoutEffect(() => {
    const column = columns.findIndex(({ field }) => field.id === table.added.value);
    if (column >= 0) cursor.move({ ...at, column });
  }, [table.added.value]);

  // An element that holds no text is not where every browser sends a paste.
  useEffect(() => {
    /** @param {ClipboardEvent} event */
    function pasted(event) {
      const text =
        document.activeElement === box.current && event.clipboardData?.getData("text/plain");
      if (text) paste(cursor, text).catch(showFailure);
    }
    document.addEventListener("paste", pasted);
    return () => document.removeEventListener("paste", pasted);
  }, [cursor]);

  /** @param {KeyboardEvent} event */
  function keyDown(event) {
    if (pressed(cursor, event, Math.floor(view.room / LINE))) event.preventDefault();
  }

  /** @param {number} line */
  function place(line) {
    const isSelected = line >= range.top && line <= range.bottom;
    const [left, right] = isSelected ? [range.left, range.right] : [-1, -1];
    const active = line === at.line ? at.column : -1;
    return { line, columns, from: view.from, to: view.to, active, left, right };
  }

  const base = view.first - (view.first % STRETCH);
  /** @param {number | null} number */
  function draw(number) {
    if (number === null) return null;
    const placed = { ...place(number), top: (number - base) * LINE };
    const line = lines.at(number);
    if (line && "group" in line) {
      return html`<${GroupLine} ...${placed} ...${line}
        fields=${table.fields.value} />`;
    }
    const record = cursor.recordOn(number);
    return html`<${RecordLine} ...${placed} record=${record}
      index=${line && "index" in line ? line.index : number}
      unsaved=${record && table.edits.overlay.value.get(record.id)}
      failure=${record && table.fillFailures.value.get(record.id)?.reason} />`;
  }

  const last = columns.at(-1);
  const sizes = {
    "--line": `${LINE}px`,
    "--gutter-width": `${gutter}px`,
    "--columns-width": `${last ? last.left + last.width : 0}px`,
  };
  const focus = () => box.current?.focus({ preventScroll: true });

  return html`
    <${CellBar} cursor=${cursor} />
    <div class="grid-frame" style=${sizes}>
      <div class="grid" role="grid" ref=${box} tabindex="0" aria-label=${table.info.value?.name}
        aria-rowcount=${lines.count + 2} aria-colcount=${columns.length + 1}
        aria-multiselectable="true"
        aria-readonly=${!table.canEdit.value} aria-busy=${table.rows.total.value === null}
        aria-activedescendant=${isDrawn(at, view, lines.count) ? cellId(at) : undefined}
        onScroll=${view.measure} onKeyDown=${keyDown} ...${pointer}>
        <${Head} table=${table} ...${place(-1)} />
        <div class="lines" role="rowgroup" style=${{ height: `${view.height}px` }}>
          <div role="none" style=${{ top: `${view.top - (view.first - base) * LINE}px` }}>
            ${slotsOf(view).map(draw)}
          </div>
        </div>
        ${table.rows.total.value !== null &&
        html`<${Foot} table=${table} ...${place(lines.count)} />`}
      </div>
      ${editing &&
      html`<${Editor} key=${editing} cursor=${cursor} editing=${editing} view=${view}
        gutter=${gutter} focusGrid=${focus} />`}
      ${cursor.hasMenu.value && html`<${GridMenu} cursor=${cursor} focusGrid=${focus} />`}
    </div>
  `;
}

/** @param {import("../state.js").Spot} spot @param {ReturnType<typeof useViewport>} view
 * @param {number} count */
function isDrawn({ line, column }, { first, last, from, to }, count) {
  const isEdge = line < 0 || line === count;
  return column >= from && column <= to && (isEdge || (line >= first && line <= last));
}
