import { batch, computed, signal } from "@preact/signals";
import { ApiError, request } from "../../api.js";
import { gettext } from "../../i18n.js";
import { boot } from "../../store/session.js";
import { read, write } from "../../store/storage.js";
import { counted } from "../words.js";

/** @import {JsonValue} from "../../types.js" */
/** @import {CellEdit, Change} from "../state.js" */
/** @import {Row} from "../types.js" */
/** @import {Table} from "./table.js" */

const MAX_UNDO = 100;

/** @template Item, Key @param {Item[]} items @param {(item: Item) => Key} keyOf */
function grouped(items, keyOf) {
  /** @type {Map<Key, Item[]>} */
  const groups = new Map();
  for (const item of items) groups.get(keyOf(item))?.push(item) ?? groups.set(keyOf(item), [item]);
  return groups;
}

/** @param {unknown} one @param {unknown} other */
const same = (one, other) => JSON.stringify(one ?? null) === JSON.stringify(other ?? null);

/** What was typed stays here, and in the browser's storage, until it is saved or discarded. */
export class Edits {
  changes = signal(/** @type {Change[]} */ ([]));
  /** By record, the cells that are shown in place of the server's. */
  overlay = computed(() => {
    const cells = this.changes.value.flatMap(({ cells, state }) =>
      cells.map((cell) => ({ ...cell, state })),
    );
    return grouped(cells, ({ id }) => this.#inserted.get(id) ?? id);
  });
  /** The records that are on their way in, and last the one that the blank line would make. */
  newIds = computed(() => [...[...this.overlay.value.keys()].filter((id) => id < 0), this.#blank]);

  #table;
  #key;
  #blank = -Date.now();
  /** @type {Map<number, number>} */
  #inserted = new Map();
  /** What this page last saved in each cell: finding that there is no conflict.
   * @type {Map<string, JsonValue>} */
  #own = new Map();
  /** The versions of the records that this page made, while nobody else has edited them.
   * @type {Map<number, number>} */
  #untouched = new Map();
  /** The cells to write back, or what restores deleted records.
   * @type {(CellEdit[] | (() => Promise<unknown>))[]} */
  #history = [];
  #queue = Promise.resolve();
  /** @type {Promise<unknown>} */
  #turn = Promise.resolve();

  /** @param {Table} table */
  constructor(table) {
    this.#table = table;
    this.#key = `unsaved.${boot.username}.${table.id}`;
    this.changes.value = read(this.#key, /** @type {Change[]} */ ([])).map((change) =>
      change.state === "saving" ? interrupted(change.cells) : change,
    );
  }

  /** An id for one more new record. */
  newId() {
    return --this.#blank;
  }

  /** @param {CellEdit[]} cells All are saved, or none. */
  save(cells, isUndo = false) {
    // Typing over a cell that could not be saved is the answer to that.
    const replaced = (/** @type {Change} */ { cells: [old, more], state }) =>
      state !== "saving" && !more && cells.some((c) => c.id === old.id && c.field === old.field);
    if (!cells.length) return this.#queue;
    const change = { cells, state: SAVING, message: "" };
    this.#blank--;
    this.#set([...this.changes.value.filter((other) => !replaced(other)), change]);
    /** @type {CellEdit[]} */
    const inverse = [];
    if (!isUndo) this.#history = [...this.#history.slice(-MAX_UNDO), inverse];
    this.#enqueue(() => this.#send(change, inverse));
    return this.#queue;
  }

  /** Commands on ranges go one at a time, and only once each new line has become a record.
   * @param {() => Promise<void>} command */
  inTurn(command) {
    const done = this.#turn.then(async () => {
      if (this.changes.value.some(isInserting)) await this.#queue;
      await command();
    });
    this.#turn = Promise.allSettled([done]);
    return done;
  }

  /** Keeps a cell that was being typed when the page closed. @param {CellEdit} cell */
  hold(cell) {
    this.#set([...this.changes.value, interrupted([cell])]);
  }

  /** @param {Change} change */
  discard(change) {
    this.#set(this.changes.value.filter((other) => other !== change));
  }

  /** Writes the old values back like any other edit, and so never over somebody else's. */
  undo() {
    return this.inTurn(async () => {
      await this.#queue;
      this.#history = this.#history.filter((last) => !Array.isArray(last) || last.length);
      const last = this.#history.pop() ?? [];
      if (Array.isArray(last)) this.save(last, true);
      else await last();
    });
  }

  /** @param {Row[]} records @returns {Promise<() => Promise<void>>} What restores them. */
  async delete(records) {
    await this.#queue;
    // Edits that were still being saved have raised their versions.
    const shown = new Map([...this.#table.rows.pages.value.values()].flat().map((r) => [r.id, r]));
    const operations = records
      .map((record) => shown.get(record.id) ?? record)
      .map(({ id, version }) => ({ op: "delete", id, version }));
    /** @type {{trash_id: string}} */
    const { trash_id } = await this.#table.send("POST", "/batch", { operations });
    const restore = async () => {
      this.#history = this.#history.filter((other) => other !== restore);
      this.#table.notice.value = null;
      await this.#table.restore(trash_id);
    };
    this.#history.push(restore);
    await this.#table.rows.reload();
    return restore;
  }

  /** @param {() => Promise<void>} job */
  #enqueue(job) {
    this.#queue = this.#queue.then(job).catch(reportError);
  }

  /** @param {Change[]} changes */
  #set(changes) {
    this.changes.value = changes;
    write(this.#key, changes.length ? changes : null);
  }

  /** @param {Change} change @param {CellEdit[]} inverse Is given the cells that would undo it. */
  async #send(change, inverse) {
    let cells = change.cells.map((cell) => ({
      ...cell,
      id: this.#inserted.get(cell.id) ?? cell.id,
    }));
    /** @type {Change[]} */
    const unsaved = [];
    while (cells.length) {
      try {
        for (const cell of await this.#write(cells)) inverse.push(cell);
        break;
      } catch (error) {
        const theirs = this.#newer(error);
        if (!theirs.size) {
          unsaved.push({ cells, state: "failed", message: reasonOf(error, cells) });
          break;
        }
        cells = cells.flatMap((cell) => this.#rebased(cell, theirs.get(cell.id), unsaved));
      }
    }
    this.#set(this.changes.value.flatMap((other) => (other === change ? unsaved : other)));
  }

  /** The records as they now are, if that is why a write was refused. @param {unknown} error */
  #newer(error) {
    if (!(error instanceof ApiError)) throw error;
    const records = /** @type {Row[]} */ (error.details.records ?? []);
    if (records.length) this.#table.rows.put(records);
    for (const { id, version } of records)
      if (this.#untouched.get(id) !== version) this.#untouched.delete(id);
    return new Map(records.map((record) => [record.id, record]));
  }

  /** A change to another cell of the record is no conflict.
   * @param {CellEdit} cell @param {Row | undefined} theirs
   * @param {Change[]} unsaved Is given a conflict. */
  #rebased(cell, theirs, unsaved) {
    if (!theirs) return [cell];
    const now = this.#valueIn(theirs, cell.field);
    const moved = { ...cell, version: theirs.version, before: now };
    const own = `${cell.id}/${cell.field}`;
    const expected = [cell.before, cell.value, ...(this.#own.has(own) ? [this.#own.get(own)] : [])];
    if (expected.some((value) => same(value, now))) return [moved];
    unsaved.push({ cells: [moved], state: "conflict", message: "" });
    return [];
  }

  /** @param {CellEdit[]} cells @returns {Promise<CellEdit[]>} */
  async #write(cells) {
    const byRecord = grouped(cells, ({ id }) => id);
    const operations = [...byRecord.values()].map((own) => this.#operation(own));
    const { rows, url, isInOrder } = this.#table;
    /** @type {Promise<{records: Row[]}>} */
    const answer = request("POST", `${url}/batch`, { operations });
    const remaining = operations.filter(({ op }) => op !== "delete");
    const written = answer.then(({ records }) => this.#show(records, remaining));
    const inserts = cells.some(({ id }) => id < 0);
    if (inserts) rows.holdUntil(written);
    const [{ records }] = await Promise.all([answer, written]);
    if (inserts && !isInOrder.value) await rows.reload();
    // A record that was deleted in the same instant is missing, so places no longer match.
    if (records.length < remaining.length) return [];
    return remaining.flatMap(({ id, version }, place) => {
      const record = records[place];
      const unmakes = id < 0;
      if (unmakes || this.#untouched.get(id) === version)
        this.#untouched.set(record.id, record.version);
      else this.#untouched.delete(id);
      return (byRecord.get(id) ?? []).map(({ field, before: value }) => {
        const before = this.#valueIn(record, field);
        this.#own.set(`${record.id}/${field}`, before);
        return { id: record.id, version: record.version, field, before, value, unmakes };
      });
    });
  }

  /** A new record takes its line's place in one step. Otherwise keys would go to another line.
   * @param {Row[]} records @param {{id: number}[]} asked */
  #show(records, asked) {
    const { rows, isInOrder } = this.#table;
    const isMatched = records.length === asked.length;
    const added = records.filter((_, place) => isMatched && asked[place].id < 0);
    asked.filter(({ id }) => isMatched && id < 0).forEach(({ id }, place) => {
      this.#inserted.set(id, added[place].id);
    });
    batch(() => {
      rows.put(records, isInOrder.value ? added : []);
      if (added.length) this.changes.value = [...this.changes.value];
    });
  }

  /** @param {CellEdit[]} cells Those of one record. */
  #operation(cells) {
    const [{ id, version, unmakes }] = cells;
    const untouched = this.#untouched.get(id);
    if (unmakes && untouched) return { op: "delete", id, version: untouched };
    const fields = Object.fromEntries(cells.map(({ field, value }) => [field, value]));
    return { op: id < 0 ? "insert" : "update", id, version, fields };
  }

  /** @param {Row} record @param {string} fieldId */
  #valueIn(record, fieldId) {
    return record.fields[this.#table.field(fieldId)?.name ?? ""] ?? null;
  }
}

const SAVING = /** @type {const} */ ("saving");

/** @param {unknown} error @param {CellEdit[]} cells */
function reasonOf(error, cells) {
  const { message, details } = /** @type {ApiError} */ (error);
  if (typeof details.operation !== "number" || cells.every(({ id }) => id === cells[0].id))
    return message;
  const where = gettext("That is in row %(count)s of the range.");
  return `${message} ${counted(where, details.operation + 1)}`;
}

/** @param {Change} change */
const isInserting = ({ cells, state }) => state === SAVING && cells.some(({ id }) => id < 0);

/** @param {CellEdit[]} cells @returns {Change} */
const interrupted = (cells) => ({
  cells,
  state: "failed",
  message: gettext("The page was closed before this was saved."),
});
