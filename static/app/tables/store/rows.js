import { batch, signal } from "@preact/signals";
import { onApiError, request } from "../../api.js";
import { coalesce } from "./coalesce.js";

/** @import {ApiError} from "../../api.js" */
/** @import {Records, Row} from "../types.js" */

const PAGE = 100;
const LARGEST_PAGE = 1000;

/** The pages of a query that are in sight, or nearly. No others are kept, so none goes stale. */
export class Rows {
  pages = signal(/** @type {Map<number, Row[]>} */ (new Map()));
  /** Null until the first answer. */
  total = signal(/** @type {number | null} */ (null));
  error = signal(/** @type {ApiError | null} */ (null));
  /** The query that the pages answer. */
  answered = "";

  #url;
  #query = "";
  #wanted = [0];
  /** @type {Set<number>} */
  #fresh = new Set();
  /** Rises when what is on its way would be worse than what is shown. */
  #era = 0;
  /** @type {Promise<unknown>} */
  #held = Promise.resolve();

  /** @param {string} url */
  constructor(url) {
    this.#url = url;
  }

  /** @param {number} index @returns {Row | undefined} */
  at(index) {
    return this.pages.value.get(Math.floor(index / PAGE))?.[index % PAGE];
  }

  /** @param {number[]} indexes */
  want(indexes) {
    const near = indexes.flatMap((index) => [index - PAGE / 2, index + PAGE / 2]);
    this.#wanted = near.length ? [...new Set(near.map(pageOf))] : [0];
    if (this.#wanted.some((page) => !this.#fresh.has(page))) this.#fetch();
  }

  /** Fetches again. What is shown stays until then. @param {string} query */
  reload(query = this.#query) {
    if (query !== this.#query) this.#era++;
    this.#query = query;
    this.#fresh = new Set();
    return this.#fetch();
  }

  /** Shows what a write answered.
   * @param {Row[]} records @param {Row[]} added Those that come after all the others. */
  put(records, added = []) {
    const written = new Map(records.map((record) => [record.id, record]));
    const newer = (/** @type {Row} */ row) => {
      const record = written.get(row.id);
      return record && record.version >= row.version ? record : row;
    };
    const pages = new Map([...this.pages.value].map(([at, rows]) => [at, rows.map(newer)]));
    const total = this.total.value ?? 0;
    added.forEach((record, place) => {
      if ((total + place) % PAGE === 0) pages.set(pageOf(total + place), []);
      pages.get(pageOf(total + place))?.push(record);
    });
    batch(() => {
      this.pages.value = pages;
      if (added.length) this.total.value = total + added.length;
    });
    this.#era++;
    this.reload();
  }

  /** A page that comes before an insert's answer would show the record beside its own new line.
   * @param {Promise<unknown>} inserted */
  holdUntil(inserted) {
    this.#held = Promise.allSettled([inserted]);
  }

  /** The records at these rising indexes, in sight or not. @param {number[]} indexes */
  async collect(indexes) {
    const shown = indexes.flatMap((index) => this.at(index) ?? []);
    if (shown.length === indexes.length) return shown;
    /** @type {Row[]} */
    const found = [];
    let page = { offset: -LARGEST_PAGE, results: /** @type {Row[]} */ ([]) };
    for (const index of indexes) {
      if (index >= page.offset + LARGEST_PAGE) page = await this.#get(index, LARGEST_PAGE);
      found.push(...page.results.slice(index - page.offset, index - page.offset + 1));
    }
    return found;
  }

  /** @param {number} offset @param {number} limit @returns {Promise<Records>} */
  #get(offset, limit) {
    return request("GET", `${this.#url}?${this.#query}&offset=${offset}&limit=${limit}`);
  }

  #fetch = coalesce(async () => {
    const [era, fresh] = [this.#era, this.#fresh];
    const missing = this.#wanted.filter((page) => !fresh.has(page));
    if (!missing.length) return;
    const answers = await Promise.all(missing.map((page) => this.#get(page * PAGE, PAGE))).catch(
      onApiError((error) => error),
    );
    await this.#held;
    if (era !== this.#era) return;
    // A failed page waits for the next change or for Retry, rather than being asked for in a loop.
    for (const page of missing) fresh.add(page);
    if (!Array.isArray(answers)) {
      // Rows that the query was refused for are not its answer.
      if (answers.code !== "unreachable") this.total.value = null;
      return void (this.error.value = answers);
    }
    const pages = new Map(this.pages.value);
    missing.forEach((page, place) => pages.set(page, answers[place].results));
    for (const page of pages.keys()) {
      if (this.#wanted.includes(page)) continue;
      pages.delete(page);
      this.#fresh.delete(page);
    }
    this.answered = this.#query;
    batch(() => {
      this.pages.value = pages;
      this.total.value = answers[0].total;
      this.error.value = null;
    });
  });
}

/** @param {number} index */
const pageOf = (index) => Math.max(Math.floor(index / PAGE), 0);
