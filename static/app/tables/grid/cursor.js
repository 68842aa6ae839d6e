import { batch, computed, signal } from "@preact/signals";
import { showFailure } from "../../store/session.js";
import { isWritable, shownAs } from "../values.js";
import { clamp, placeColumns } from "./geometry.js";

/** @import {JsonValue} from "../../types.js" */
/** @import {CellEdit, Change, Field, Spot} from "../state.js" */
/** @import {Table} from "../store/table.js" */
/** @import {Row} from "../types.js" */

/** An open editor belongs to a record, which other people's edits may move to another line.
 * `record` is there while that record is still on its way.
 * @typedef {{cell: CellEdit, field: Field, typed?: string, record?: Promise<Row[]>}} Editing */

const NEAR = 200;

/** The active cell of a grid, the range that is selected from it, and what is open on it. */
export class Cursor {
  editing = signal(/** @type {Editing | null} */ (null));
  hasMenu = signal(false);
  /** Changes whenever the far end of the range should be brought into sight. */
  moves = signal(0);

  columns = computed(() => {
    const { hidden, widths } = this.table.layout.value;
    return placeColumns(
      this.table.fields.value.filter(({ id }) => !hidden.includes(id)),
      widths,
      this.#sample.value,
    );
  });
  at = computed(() => this.#within(this.#at.value));
  to = computed(() => this.#within(this.#to.value));
  range = computed(() => {
    const [at, to] = [this.at.value, this.to.value];
    const [top, bottom] = [Math.min(at.line, to.line), Math.max(at.line, to.line)];
    const [left, right] = [Math.min(at.column, to.column), Math.max(at.column, to.column)];
    return { top, bottom, left, right };
  });

  /** The first records seen, to which columns are fitted. Later ones do not make them jump. */
  #sample = computed(() => (this.#first ??= this.table.rows.pages.value.get(0)));
  /** @type {Row[] | undefined} */
  #first;
  #at = signal({ line: 0, column: 0 });
  #to = signal({ line: 0, column: 0 });
  /** Which record was last seen under the cursor, and where. */
  #seen = { id: 0, line: 0, query: "" };

  /** @param {Table} table */
  constructor(table) {
    this.table = table;
  }

  /** @returns {Field | undefined} */
  get field() {
    return this.columns.value[this.at.value.column]?.field;
  }

  /** @param {Spot} spot @param {boolean} extend Keeps the range's other corner. */
  move(spot, extend = false) {
    const last = this.table.lines.value.count - 1;
    const isRange = extend && this.at.value.line >= 0 && this.at.value.line <= last;
    batch(() => {
      this.#to.value = this.#within(isRange ? { ...spot, line: clamp(spot.line, 0, last) } : spot);
      if (!isRange) this.#at.value = this.#to.value;
      this.moves.value++;
    });
  }

  /** Without scrolling. @param {Spot} from @param {Spot} to */
  select(from, to) {
    batch(() => {
      this.#at.value = from;
      this.#to.value = to;
    });
  }

  /** Stays on a record that an edit has moved nearby, so that the next keys do not go to
   * another. */
  keepRecord() {
    const { id, line, query } = this.#seen;
    const { top, bottom } = this.range.value;
    const isOwn = id > 0 || this.editing.value || this.table.edits.overlay.value.has(id);
    if (id && isOwn && top === line && bottom === line && query === this.table.rows.answered) {
      const near = Array.from({ length: 2 * NEAR + 1 }, (_, step) => line - NEAR + step);
      const now = [line, ...near].find((other) => this.recordOn(other)?.id === id) ?? line;
      if (now !== line)
        this.select({ ...this.at.value, line: now }, { ...this.to.value, line: now });
    }
    const at = this.at.value.line;
    this.#seen = { id: this.recordOn(at)?.id ?? 0, line: at, query: this.table.rows.answered };
  }

  /** @param {number} line */
  recordOn(line) {
    const found = this.table.lines.value.at(line);
    if (found && "newId" in found) return blankRecord(found.newId);
    return found && "index" in found ? this.table.rows.at(found.index) : undefined;
  }

  /** @param {string} [typed] Replaces the cell's text. */
  edit(typed) {
    const { field, table } = this;
    const { line } = this.at.value;
    if (!field || !table.canEdit.value || !isWritable(field)) return;
    const known = this.recordOn(line);
    const indexes = table.lines.value.indexes(line, line);
    // What replaces a cell need not wait to see it.
    const replaces = typed !== undefined && !["link", "multi_select"].includes(shownAs(field));
    if (!known && !(replaces && indexes.length)) return;
    const record = known ?? blankRecord(0);
    const { value } = cellOf(record, field, table.edits.overlay.value.get(record.id));
    const awaited = known ? undefined : table.rows.collect(indexes);
    this.move(this.at.value);
    this.editing.value = { cell: editOf(record, field, value), field, typed, record: awaited };
  }

  /** @param {Editing} editing @param {JsonValue} value */
  save({ cell, field, record }, value) {
    const { edits } = this.table;
    if (!record) return void edits.save([{ ...cell, value }]);
    const save = async () => void edits.save((await record).map((it) => editOf(it, field, value)));
    edits.inTurn(save).catch(showFailure);
  }

  /** @param {Spot} spot */
  #within({ line, column }) {
    return {
      line: clamp(line, -1, this.table.lines.value.count),
      column: clamp(column, 0, this.columns.value.length - 1),
    };
  }
}

/** @param {number} id @returns {Row} */
export const blankRecord = (id) => ({
  id,
  version: 0,
  fields: {},
  errors: {},
  pending: [],
  written: {},
});

/** @param {Row} record @param {Field} field @param {JsonValue} value @returns {CellEdit} */
export const editOf = ({ id, version, fields }, field, value) => ({
  id,
  version,
  field: field.id,
  before: own(fields, field.name) ?? null,
  value,
});

/** A field may be named "constructor".
 * @template Value @param {Record<string, Value>} byName @param {string} name */
const own = (byName, name) => (Object.hasOwn(byName, name) ? byName[name] : undefined);

/**
 * What a cell shows.
 * @param {Row} record @param {Field} field
 * @param {(CellEdit & Pick<Change, "state">)[]} [unsaved] Those of the record.
 */
export function cellOf(record, field, unsaved) {
  const edit = unsaved?.findLast((cell) => cell.field === field.id);
  const value = edit ? edit.value : own(record.fields, field.name);
  const isMissing = value === undefined && record.id > 0 && !field.restricted;
  const isPending = isMissing || record.pending.includes(field.name);
  return {
    value: value ?? null,
    state: edit?.state ?? (isPending ? "pending" : undefined),
    error: edit ? undefined : own(record.errors, field.name),
    runId: edit ? undefined : own(record.written, field.name),
  };
}
