import { Calendar } from "icons/tables";
import { useLayoutEffect, useRef } from "preact/hooks";
import { html } from "../../html.js";
import { gettext } from "../../i18n.js";
import { IconButton } from "../../ui/icon.js";
import { isComposing, valueOf } from "../../ui/keys.js";
import { plainText, shownAs, typedValue } from "../values.js";
import { Chooser } from "./chooser.js";
import { clamp, LINE } from "./geometry.js";

/** @import {JsonValue} from "../../types.js" */
/** @import {Cursor, Editing} from "./cursor.js" */
/** @import {useViewport} from "./viewport.js" */

/**
 * @typedef {object} Control
 * @property {Editing} editing
 * @property {(value: JsonValue) => void} onValue What is saved when the editor is left.
 * @property {(lines: number, columns: number) => void} finish Saves, and moves so far.
 */

const LEAST_WIDTH = 240;

/**
 * Lies over its cell, outside the lines, so that neither scrolling nor a refresh can take it away.
 * @param {{cursor: Cursor, editing: Editing, view: ReturnType<typeof useViewport>, gutter: number,
 *   focusGrid: () => void}} props
 */
export function Editor({ cursor, editing, view, gutter, focusGrid }) {
  const { cell, field } = editing;
  const spot = cursor.at.value;
  const { edits } = cursor.table;
  const draft = useRef(/** @type {{value: JsonValue} | null} */ (null));

  function close() {
    const typed = draft.current;
    draft.current = null;
    if (typed) cursor.save(editing, typed.value);
    if (cursor.editing.value === editing) cursor.editing.value = null;
  }
  /** @type {Control["finish"]} */
  function finish(lines, columns) {
    close();
    focusGrid();
    const line = Math.min(spot.line + lines, cursor.table.lines.value.count - 1);
    cursor.move({ line, column: spot.column + columns });
  }
  useLayoutEffect(() => {
    const hold = () => cell.id && draft.current && edits.hold({ ...cell, ...draft.current });
    addEventListener("pagehide", hold);
    return () => {
      removeEventListener("pagehide", hold);
      close();
    };
  }, []);

  /** @param {KeyboardEvent} event */
  function keyDown(event) {
    const { key, shiftKey } = event;
    if (isComposing(event) || (key !== "Escape" && key !== "Tab")) return;
    event.preventDefault();
    if (key === "Escape") draft.current = null;
    finish(0, key === "Escape" ? 0 : shiftKey ? -1 : 1);
  }
  /** Going to another window is not leaving the cell. @param {FocusEvent} event */
  function focusOut({ currentTarget, relatedTarget }) {
    const isInside = /** @type {Node} */ (currentTarget).contains(
      /** @type {Node} */ (relatedTarget),
    );
    if (!isInside && document.hasFocus()) close();
  }

  const type = shownAs(field);
  const isList = type === "link" || type.endsWith("select");
  const column = cursor.columns.value.find((it) => it.field.id === field.id) ?? {
    left: 0,
    width: 0,
  };
  const wanted =
    isList || type.startsWith("date") ? Math.max(column.width, LEAST_WIDTH) : column.width;
  const width = Math.min(Math.max(wanted, LEAST_WIDTH / 2), view.clientWidth);
  const top = clamp((spot.line + 1) * LINE - view.offset, LINE, view.room);
  const opensUp = top > view.clientHeight * 0.6;
  const style = {
    left: `${clamp(gutter + column.left - view.scrollLeft, 0, view.clientWidth - width)}px`,
    width: `${width}px`,
    top: `${opensUp ? top + LINE : top}px`,
  };
  const onValue = (/** @type {JsonValue} */ value) => (draft.current = { value });

  return html`<div class=${opensUp ? "cell-editor up" : "cell-editor"} style=${style}
    onKeyDown=${keyDown} onFocusOut=${focusOut}>
    <${isList ? Chooser : TextBox} table=${cursor.table} editing=${editing} onValue=${onValue}
      finish=${finish} />
  </div>`;
}

/** @param {Control} props */
function TextBox({ editing: { cell, field, typed }, onValue, finish }) {
  const box = useRef(/** @type {HTMLTextAreaElement | null} */ (null));
  const picker = useRef(/** @type {HTMLInputElement | null} */ (null));
  const type = shownAs(field);

  /** @param {string} text */
  function put(text, isChange = true) {
    if (!box.current) return;
    box.current.value = text;
    box.current.focus({ preventScroll: true });
    if (isChange) onValue(typedValue(field, text));
  }
  useLayoutEffect(() => put(typed ?? plainText(field, cell.value), Boolean(typed)), []);

  /** @param {KeyboardEvent} event */
  function keyDown(event) {
    if (isComposing(event)) return;
    // As in Excel, arrows leave a cell that was typed over, and move within one that was opened.
    const step = typed && { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!step && (event.key !== "Enter" || (event.shiftKey && type === "text"))) return;
    event.preventDefault();
    finish(step || 1, 0);
  }
  function pick() {
    if (!picker.current) return;
    picker.current.value = box.current?.value.replace(" ", "T") ?? "";
    picker.current.showPicker();
  }

  /** @type {Record<string, string | undefined>} */
  const examples = { date: "2024-03-05", datetime: "2024-03-05 14:30", duration: "1:30:00" };
  return html`
    <textarea ref=${box} rows="1" aria-label=${field.name} placeholder=${examples[type]}
      onKeyDown=${keyDown}
      onInput=${(/** @type {Event} */ e) => onValue(typedValue(field, valueOf(e)))} />
    ${type.startsWith("date") &&
    html`
      <${IconButton} icon=${Calendar} label=${gettext("Pick a date")} onClick=${pick} />
      <input ref=${picker} class="visually-hidden" tabindex="-1" aria-hidden="true"
        type=${type === "date" ? "date" : "datetime-local"}
        onInput=${(/** @type {Event} */ e) => put(valueOf(e).replace("T", " "))} />
    `}
  `;
}
