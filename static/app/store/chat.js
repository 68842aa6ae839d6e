import { batch, computed, signal } from "@preact/signals";
import { onApiError, request } from "../api.js";
import { isActive, reduce, restore } from "../reducer.js";
import { socket } from "./connection.js";
import { Draft } from "./draft.js";
import { boot, lastModel, models } from "./session.js";

/** @import {Signal} from "@preact/signals" */
/** @import {Run} from "../state.js" */
/** @import {Autonomy, ConversationDetail, FileInfo, MessageDetail} from "../types.js" */
/** @import {RunSnapshot} from "../types.js" */

/**
 * Each run has a signal of its own, so that a token redraws only its own message.
 * @typedef {Omit<MessageDetail, "run"> & {run: Signal<Run> | null, model: string,
 *   rating: Signal<1 | -1 | null>}} Message
 */
/**
 * A turn that is shown ahead of the server's answer.
 * @typedef {object} Outgoing
 * @property {{content: string, attachments: FileInfo[]}} [question] Absent when regenerating.
 * @property {string} [replaces] The message that it becomes a sibling of.
 */

/** Keeps a server that goes on refusing a run from being asked in a tight loop. */
const REFUSED_PAUSE_MS = 1000;

/** All that the page knows of one conversation. No run state lives anywhere else. */
export class Chat {
  title = signal("");
  messages = signal(/** @type {Message[]} */ ([]));
  earlier = signal(/** @type {string | null} */ (null));
  loaded = signal(false);
  loadFailure = signal("");
  gone = signal(false);

  outgoing = signal(/** @type {Outgoing | null} */ (null));
  stopping = signal(false);
  editing = signal(/** @type {{id: string, text: string} | null} */ (null));

  model = signal(lastModel.peek());
  autonomy = signal(/** @type {Autonomy} */ ("assisted"));

  /** The chosen model, unless the server no longer offers it. */
  usableModel = computed(() => {
    const offered = models.value;
    const chosen = this.model.value;
    if (!offered.length || offered.some(({ id }) => id === chosen)) return chosen;
    return (offered.find((model) => model.default) ?? offered[0]).id;
  });
  lastRun = computed(() => this.messages.value.at(-1)?.run?.value ?? null);
  activeRunId = computed(() => {
    const run = this.lastRun.value;
    return run && isActive(run) ? run.id : null;
  });
  busy = computed(
    () => this.outgoing.value !== null || (this.activeRunId.value !== null && !this.stopping.value),
  );

  #queue = /** @type {Promise<unknown>} */ (Promise.resolve());

  /** @param {string | null} id Null until the first message of a new chat is accepted. */
  constructor(id) {
    this.id = signal(id);
    this.draft = new Draft(id);
    this.loaded.value = id === null;
  }

  get url() {
    return `/api/conversations/${this.id.value}`;
  }

  /** @param {string} path In the conversation's workspace. */
  fileUrl(path) {
    return `${this.url}/files/${path.split("/").map(encodeURIComponent).join("/")}`;
  }

  /**
   * Runs `job` after those before it, so that a Stop never overtakes the send it is meant for,
   * and an older fetch never overwrites a newer one.
   * @template Result @param {() => Promise<Result>} job
   */
  enqueue(job) {
    const result = this.#queue.then(job);
    this.#queue = result.catch(() => {});
    return result;
  }

  refresh() {
    return this.enqueue(() => this.load());
  }

  /** Fetches the conversation from within a job.
   * @param {() => void} [alongside] Changes to be drawn in the same frame. */
  async load(alongside) {
    const detail = this.id.value && (await request("GET", this.url).catch(this.#loadFailed));
    batch(() => {
      if (detail) this.show(/** @type {ConversationDetail} */ (detail));
      alongside?.();
    });
  }

  loadEarlier() {
    return this.enqueue(async () => {
      if (!this.earlier.value) return;
      /** @type {ConversationDetail} */
      const { messages, earlier } = await request("GET", this.earlier.value);
      this.messages.value = [...messages.map((m) => this.#message(m)), ...this.messages.value];
      this.earlier.value = earlier;
    });
  }

  /** @param {ConversationDetail} detail */
  show(detail) {
    const shown = this.messages.value;
    const fresh = detail.messages.map((message) => this.#message(message));
    // Earlier pages that the reader has opened stay, as long as they lead up to this one.
    const overlap = shown.findIndex(({ id }) => id === fresh[0]?.id);
    this.messages.value = [...shown.slice(0, Math.max(overlap, 0)), ...fresh];
    if (overlap <= 0) this.earlier.value = detail.earlier;
    this.title.value = detail.title;
    this.loadFailure.value = "";
    if (!this.loaded.value) {
      this.model.value = detail.model ?? this.model.value;
      const isWithdrawn = detail.autonomy === "autonomous" && !boot.may_be_autonomous;
      this.autonomy.value = isWithdrawn ? "assisted" : detail.autonomy;
      this.draft.resume(detail);
      this.loaded.value = true;
    }
  }

  unfollow() {
    if (this.activeRunId.value) socket.unfollow(this.activeRunId.value);
  }

  #loadFailed = onApiError((error) => {
    if (error.code === "not_found") this.gone.value = true;
    else this.loadFailure.value = error.message;
  });

  /** @param {MessageDetail} detail @returns {Message} */
  #message({ run, ...message }) {
    const known = this.messages.value.find(({ id }) => id === message.id);
    return {
      ...message,
      run: run && this.#track(run, known?.run),
      model: run?.model ?? "",
      rating: signal(run?.rating ?? null),
    };
  }

  /** @param {RunSnapshot} snapshot @param {Signal<Run> | null} [known] */
  #track(snapshot, known) {
    const run = known ?? signal(restore(snapshot));
    // The socket may be ahead of the snapshot, or behind it.
    if (snapshot.last_seq > run.value.seq) run.value = restore(snapshot);
    if (!known || !isActive(run.value)) socket.unfollow(snapshot.id);
    if (isActive(run.value)) {
      socket.follow(snapshot.id, run.value.seq, {
        onEvent: (event) => (run.value = reduce(run.value, event)),
        onRefused: () => setTimeout(() => this.refresh(), REFUSED_PAUSE_MS),
      });
    }
    return run;
  }
}
