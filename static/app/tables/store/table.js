import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { onApiError, request } from "../../api.js";
import { socket } from "../../store/connection.js";
import { boot } from "../../store/session.js";
import { stored } from "../../store/storage.js";
import { Lines } from "../grid/lines.js";
import { coalesce } from "./coalesce.js";
import { Edits } from "./edits.js";
import { Rows } from "./rows.js";

/** @import {ApiError} from "../../api.js" */
/** @import {Page} from "../../types.js" */
/** @import {Info, Layout, Notice, Summed} from "../state.js" */
/** @import {FailedRow, FillInfo, Groups, TableOrigin, ViewInfo} from "../types.js" */

/** @type {Layout} */
export const PLAIN = {
  kind: "grid",
  filter: "",
  sort: [],
  group: [],
  totals: {},
  hidden: [],
  widths: {},
  chart: null,
};
const MAX_GROUPS = 10_000;
const PROGRESS_POLL_MS = 1000;
const ENDED = ["succeeded", "failed", "cancelled"];

/** @param {FillInfo} fill */
export const isGoing = ({ status }) => !ENDED.includes(status);

/** All that the page knows of one table. */
export class Table {
  info = signal(/** @type {Info | null} */ (null));
  error = signal(/** @type {ApiError | null} */ (null));
  views = signal(/** @type {ViewInfo[]} */ ([]));
  origin = signal(/** @type {TableOrigin | null} */ (null));
  fills = signal(/** @type {FillInfo[]} */ ([]));
  /** By record, why its last fill failed. */
  fillFailures = signal(/** @type {Map<number, FailedRow>} */ (new Map()));
  notice = signal(/** @type {Notice | null} */ (null));
  search = signal("");
  /** The field that was last added here, which the grid brings into sight. */
  added = signal("");
  totals = signal(/** @type {Summed | null} */ (null));
  groups = signal(/** @type {Summed[]} */ ([]));
  summaryError = signal(/** @type {ApiError | null} */ (null));
  /** The keys of the groups that are folded, as JSON. */
  folded = signal(/** @type {string[]} */ ([]));

  fields = computed(() => this.info.value?.fields ?? []);
  readable = computed(() => this.fields.value.filter((field) => !field.restricted));
  canEdit = computed(() => this.info.value?.role !== "viewer");
  view = computed(() => this.views.value.find(({ id }) => id === this.#chosen.value) ?? null);
  /** What was changed of the view here, and not saved. */
  changes = computed(() => this.#drafts.value[this.#viewKey] ?? {});

  /** The view with the changes that were made here, less the fields that are gone. */
  layout = computed(() => {
    const layout = { ...PLAIN, ...this.view.value, ...this.changes.value };
    const exists = (/** @type {string} */ id) => this.readable.value.some((f) => f.id === id);
    /** @template Value @param {Record<string, Value>} byField */
    const present = (byField) =>
      Object.fromEntries(Object.entries(byField).filter(([id]) => exists(id)));
    return {
      ...layout,
      sort: layout.sort.filter(({ field }) => exists(field)),
      group: layout.group.filter(exists),
      hidden: layout.hidden.filter(exists),
      totals: present(layout.totals),
      widths: present(layout.widths),
    };
  });
  /** Which records the view has, as a body or as parameters. */
  scope = computed(() => ({ filter: this.layout.value.filter, search: this.search.value }));
  query = computed(() => {
    const { group, sort } = this.layout.value;
    const keys = [
      ...group,
      ...sort.map(({ field, descending }) => (descending ? "-" : "") + field),
    ];
    return String(new URLSearchParams({ ...this.scope.value, sort: keys.join() }));
  });
  isWhole = computed(() => !this.scope.value.filter && !this.scope.value.search);
  /** A new record would come last, so there can be a blank line for it. */
  isInOrder = computed(() => {
    const { group, sort } = this.layout.value;
    return this.isWhole.value && !group.length && !sort.length;
  });
  lines = computed(() => {
    const total = this.rows.total.value;
    if (total === null) return new Lines(0, [], [], []);
    const blank = this.canEdit.value && this.isInOrder.value ? this.edits.newIds.value : [];
    return new Lines(total, this.groups.value, this.folded.value, blank);
  });

  #chosen;
  #drafts;
  #summaryKey = computed(() => {
    const { kind, group, totals } = this.layout.value;
    return JSON.stringify([kind, group, totals, this.scope.value]);
  });

  /** @param {string} id */
  constructor(id) {
    this.id = id;
    this.url = `/api/tables/${id}`;
    this.rows = new Rows(`${this.url}/records`);
    this.edits = new Edits(this);
    this.#chosen = stored(`view.${boot.username}.${id}`, "");
    /** The strips above the table that this person has closed. */
    this.dismissed = stored(`dismissed.${boot.username}.${id}`, /** @type {string[]} */ ([]));
    const none = /** @type {Record<string, Partial<Layout>>} */ ({});
    this.#drafts = stored(`layouts.${boot.username}.${id}`, none);
  }

  /** Keeps it up to date until the function returned is called. */
  open() {
    this.refresh();
    const isBusy = () => this.fields.value.some((f) => f.pending) || this.fills.value.some(isGoing);
    const poll = setInterval(() => isBusy() && this.refresh(), PROGRESS_POLL_MS);
    const stops = [
      () => clearInterval(poll),
      // A fill changes the table several times a second, and the poll is enough to show it.
      socket.watch(this.id, () => this.fills.value.some(isGoing) || this.refresh()),
      effect(() => {
        const query = this.query.value;
        if (this.info.value) untracked(() => this.rows.reload(query));
      }),
      effect(() => void (this.#summaryKey.value && this.info.value && this.#summarize())),
    ];
    return () => stops.forEach((stop) => stop());
  }

  /** @param {string} id */
  field(id) {
    return this.fields.value.find((field) => field.id === id);
  }

  /** @param {string} strip "origin", or the id of a run. */
  dismiss(strip) {
    this.dismissed.value = [...this.dismissed.value, strip];
  }

  /** @param {string} id "" is the view of all records. */
  choose(id) {
    this.#chosen.value = id;
  }

  /** Changes the view here alone. @param {Partial<Layout>} change */
  arrange(change) {
    const [drafts, key] = [this.#drafts.value, this.#viewKey];
    this.#drafts.value = { ...drafts, [key]: { ...drafts[key], ...change } };
  }

  resetView() {
    const { [this.#viewKey]: _dropped, ...others } = this.#drafts.value;
    this.#drafts.value = others;
  }

  /** Makes a change, and shows its effect without waiting for the socket.
   * @template Answer @param {"POST" | "PATCH" | "DELETE"} method @param {string} path
   * @param {object} [body] @returns {Promise<Answer>} */
  async send(method, path, body) {
    const answer = await request(method, this.url + path, body);
    await this.refresh();
    return /** @type {Answer} */ (answer);
  }

  /** @param {string} id Of a field or records in the trash. */
  async restore(id) {
    await request("POST", `/api/trash/${id}/restore`);
    await this.refresh();
  }

  refresh = coalesce(() =>
    this.#load().catch(onApiError((error) => void (this.error.value = error))),
  );

  get #viewKey() {
    return this.view.value?.id ?? "";
  }

  async #load() {
    /** @type {[Info, Page<ViewInfo>, TableOrigin, Page<FillInfo>]} */
    const [info, views, origin, fills] = await Promise.all([
      this.#get(""),
      this.#get("/views?limit=1000"),
      this.#get("/origin"),
      this.#get("/fills?limit=5"),
    ]);
    /** @type {Page<FailedRow> | false} */
    const failures =
      fills.results.some(({ failed }) => failed) && (await this.#get("/fill-failures?limit=1000"));
    batch(() => {
      this.info.value = info;
      this.views.value = views.results;
      this.origin.value = origin;
      this.fills.value = fills.results;
      this.fillFailures.value = new Map(failures ? failures.results.map((f) => [f.id, f]) : []);
      this.error.value = null;
    });
  }

  /** @template Answer @param {string} path @returns {Promise<Answer>} */
  #get(path) {
    return request("GET", this.url + path);
  }

  #summarize = coalesce(async () => {
    const { kind, group, totals } = this.layout.value;
    const measures = Object.entries(totals).map(([field, how]) => ({ field, function: how }));
    /** @param {string[]} by @param {unknown} isNeeded @returns {Promise<Summed[]>} */
    const ask = async (by, isNeeded) => {
      if (!isNeeded || kind === "chart") return [];
      const body = { ...this.scope.value, group: by, measures, limit: MAX_GROUPS };
      /** @type {Groups} */
      const { groups } = await request("POST", `${this.url}/summary`, body);
      return groups.map((each) => ({ ...each, by, measures }));
    };
    const answers = await Promise.all([ask([], measures.length), ask(group, group.length)]).catch(
      onApiError((error) => error),
    );
    const isError = !Array.isArray(answers);
    batch(() => {
      this.summaryError.value = isError ? answers : null;
      this.totals.value = isError ? null : (answers[0][0] ?? null);
      this.groups.value = isError ? [] : answers[1];
    });
  });
}
