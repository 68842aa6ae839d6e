/** What can be done to the selected cells. */

import { ApiError } from "../../api.js";
import { gettext, interpolate } from "../../i18n.js";
import { copyText } from "../../markdown/clipboard.js";
import { readRange, writeRange, yearFirst } from "../clipboard.js";
import { isWritable, plainText, shownAs, typedValue } from "../values.js";
import { counted, records as recordsText } from "../words.js";
import { blankRecord, cellOf, editOf } from "./cursor.js";

/** @import {Field} from "../state.js" */
/** @import {Table} from "../store/table.js" */
/** @import {Row} from "../types.js" */
/** @import {Cursor} from "./cursor.js" */

const MAX_RANGE = 20_000;
const MAX_CELLS = 200_000;

/** @param {number} count @param {number} most */
function checkSize(count, most) {
  if (count <= most) return;
  const message = gettext("That works on %(count)s records at a time. Select fewer.");
  throw new ApiError("too_large", counted(message, most));
}

/** What the server changes in one transaction. @param {number} width */
const mostRecords = (width) => Math.min(MAX_RANGE, Math.floor(MAX_CELLS / Math.max(width, 1)));

/** Works on what is selected now, although its turn may come later.
 * @param {Cursor} cursor @param {(fields: Field[], records: Row[], table: Table) => unknown} work */
function onSelection({ table, range, columns }, work) {
  const { top, bottom, left, right } = range.value;
  const fields = columns.value.slice(left, right + 1).map(({ field }) => field);
  const most = mostRecords(fields.length);
  return table.edits.inTurn(async () => {
    const indexes = table.lines.value.indexes(top, bottom, most + 1);
    checkSize(indexes.length, most);
    await work(fields, await table.rows.collect(indexes), table);
  });
}

/** @param {Cursor} cursor */
export const copy = (cursor) => onSelection(cursor, copyCells);

/** @param {Cursor} cursor */
export const clear = (cursor) => onSelection(cursor, clearCells);

/** @param {Cursor} cursor */
export const cut = (cursor) =>
  onSelection(cursor, (...selected) => copyCells(...selected).then(() => clearCells(...selected)));

/** @param {Cursor} cursor */
export function deleteRecords(cursor) {
  const deleted = onSelection(cursor, moveToTrash);
  cursor.move({ ...cursor.at.value, line: cursor.range.value.top });
  return deleted;
}

/** @param {Field[]} fields @param {Row[]} records @param {Table} table */
async function copyCells(fields, records, table) {
  const rows = records.map((record) =>
    fields.map((field) => {
      const { value, error } = cellOf(record, field, table.edits.overlay.value.get(record.id));
      return error ?? plainText(field, value);
    }),
  );
  if (await copyText(writeRange(rows))) return;
  throw new ApiError("forbidden", gettext("The browser did not allow copying."));
}

/** @param {Field[]} fields @param {Row[]} records @param {Table} table */
function clearCells(fields, records, table) {
  if (!table.canEdit.value) return;
  const writable = fields.filter(isWritable);
  table.edits.save(records.flatMap((r) => writable.map((field) => editOf(r, field, null))));
}

/** Rows past the end become new records. One cell fills the whole selection.
 * @param {Cursor} cursor @param {string} text */
export async function paste(cursor, text) {
  const { table } = cursor;
  const { top, bottom, left, right } = cursor.range.value;
  if (!table.canEdit.value || top < 0 || table.rows.total.value === null) return;
  let rows = readRange(text);
  if (rows.length === 1 && rows[0].length === 1) {
    const lines = table.lines.value;
    const unsaved = Math.min(bottom, lines.count - 2) - Math.max(top, lines.filled) + 1;
    const count = lines.indexes(top, bottom, MAX_RANGE + 1).length + Math.max(unsaved, 0) || 1;
    rows = Array(count).fill(Array(right - left + 1).fill(rows[0][0]));
  }
  const width = rows.reduce((most, { length }) => Math.max(most, length), 0);
  const fields = cursor.columns.value.slice(left, left + width).map(({ field }) => field);
  checkSize(rows.length, mostRecords(fields.length));
  const columns = fields.map((field, place) => {
    const texts = rows.map((row) => row[place] ?? "");
    return shownAs(field).startsWith("date") ? yearFirst(texts) : texts;
  });
  cursor.select(
    { line: top, column: left },
    { line: top + rows.length - 1, column: left + width - 1 },
  );
  const remarks = [
    width > fields.length && gettext("The columns past the last field were not pasted."),
    !fields.every(isWritable) && gettext("Computed fields were left as they are."),
  ].filter(Boolean);
  if (remarks.length) table.notice.value = { text: remarks.join(" ") };
  await table.edits.inTurn(async () => {
    const existing = await table.rows.collect(
      table.lines.value.indexes(top, Infinity, rows.length),
    );
    const cells = rows.flatMap((_, place) => {
      const record = existing[place] ?? blankRecord(table.edits.newId());
      return fields.flatMap((field, column) =>
        isWritable(field) ? editOf(record, field, typedValue(field, columns[column][place])) : [],
      );
    });
    table.edits.save(cells);
  });
}

/** @param {Field[]} _fields @param {Row[]} records @param {Table} table */
async function moveToTrash(_fields, records, table) {
  if (!records.length || !table.canEdit.value) return;
  const undo = await table.edits.delete(records);
  const text = gettext("Moved to the trash: %(records)s.");
  table.notice.value = { text: interpolate(text, { records: recordsText(records.length) }), undo };
}

/** What Enter does. @param {Cursor} cursor */
export function activate(cursor) {
  const { table, field } = cursor;
  const line = table.lines.value.at(cursor.at.value.line);
  const record = cursor.recordOn(cursor.at.value.line);
  if (!line) cursor.hasMenu.value = true;
  else if ("group" in line) {
    const key = JSON.stringify(line.group.key);
    const others = table.folded.value.filter((other) => other !== key);
    table.folded.value = line.isFolded ? others : [...others, key];
  } else if (!field || shownAs(field) !== "checkbox") cursor.edit();
  else if (record && table.canEdit.value && isWritable(field)) {
    const { value } = cellOf(record, field, table.edits.overlay.value.get(record.id));
    table.edits.save([editOf(record, field, !value)]);
  }
}
