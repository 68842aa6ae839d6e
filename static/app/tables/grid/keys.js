import { showFailure } from "../../store/session.js";
import { shownAs } from "../values.js";
import { activate, clear, copy, cut, deleteRecords } from "./commands.js";

/** @import {Spot} from "../state.js" */
/** @import {Cursor} from "./cursor.js" */

/**
 * Does what a key does in Excel.
 * @param {Cursor} cursor @param {KeyboardEvent} event @param {number} pageLines
 * @returns {boolean} Whether it was the grid's key.
 */
export function pressed(cursor, event, pageLines) {
  const extend = event.shiftKey && event.key !== "Tab";
  const spot = destination(cursor, event, extend ? cursor.to.value : cursor.at.value, pageLines);
  const action = spot ? () => cursor.move(spot, extend) : command(cursor, event);
  Promise.resolve(action?.()).catch(showFailure);
  return Boolean(action);
}

/** @param {Cursor} cursor @param {KeyboardEvent} event @param {Spot} from @param {number} page */
function destination(cursor, { key, ctrlKey, metaKey, shiftKey, altKey }, { line, column }, page) {
  const isFar = ctrlKey || metaKey;
  const lastLine = Math.max(cursor.table.lines.value.filled - 1, 0);
  const lastColumn = cursor.columns.value.length - 1;
  const beside = column + (shiftKey ? -1 : 1);
  /** @type {Record<string, [number, number] | false | undefined>} */
  const places = {
    ArrowUp: [isFar ? 0 : line - 1, column],
    ArrowDown: [isFar ? lastLine : line + 1, column],
    ArrowLeft: [line, isFar ? 0 : column - 1],
    ArrowRight: [line, isFar ? lastColumn : column + 1],
    PageUp: [Math.max(line - page, 0), column],
    PageDown: [Math.min(line + page, lastLine), column],
    Home: [isFar ? 0 : line, 0],
    End: [isFar ? lastLine : line, lastColumn],
    // At either end of a line, Tab leaves the grid.
    Tab: beside >= 0 && beside <= lastColumn && [line, beside],
  };
  const place = !altKey && places[key];
  return place && { line: place[0], column: place[1] };
}

/** @param {Cursor} cursor @param {KeyboardEvent} event @returns {(() => unknown) | undefined} */
function command(cursor, event) {
  const { key, ctrlKey, metaKey, shiftKey } = event;
  const { table, field } = cursor;
  const { line } = cursor.at.value;
  const last = { line: table.lines.value.filled - 1, column: cursor.columns.value.length - 1 };
  const erase = () => (ctrlKey || metaKey ? deleteRecords(cursor) : clear(cursor));
  if (key === "Delete" || key === "Backspace") return event.repeat ? () => {} : erase;
  if (key === "ContextMenu" || (key === "F10" && shiftKey))
    return () => (cursor.hasMenu.value = true);
  if ((ctrlKey || metaKey) && !event.getModifierState("AltGraph")) {
    return {
      a: () => cursor.select({ line: 0, column: 0 }, last),
      c: () => copy(cursor),
      x: () => cut(cursor),
      z: shiftKey ? undefined : () => table.edits.undo(),
    }[key.toLowerCase()];
  }
  if (key === " " && shiftKey) return () => cursor.select({ line, column: 0 }, { ...last, line });
  if (key === "Enter" || key === "F2" || key === " ") return () => activate(cursor);
  if (key === "Escape") return () => cursor.move(cursor.at.value);
  if (!field || shownAs(field) === "checkbox") return undefined;
  if (key === "Process" || key === "Dead") return () => cursor.edit("");
  return [...key].length === 1 ? () => cursor.edit(key) : undefined;
}
