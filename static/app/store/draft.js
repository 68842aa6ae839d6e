import { batch, signal } from "@preact/signals";
import { ignoreFailure, onApiError, request } from "../api.js";
import { formatSize } from "../format.js";
import { gettext, interpolate } from "../i18n.js";
import { DEFAULT_OPTIONS, MENTION } from "./options.js";
import { boot } from "./session.js";
import { read, write } from "./storage.js";

/** @import {ConversationDetail, FileInfo} from "../types.js" */
/** @import {Options} from "./options.js" */
/** @typedef {{text: string, files: FileInfo[], options?: Options}} Content */

const MAX_FILES = 20;

/** @param {string | null} conversationId */
const keyOf = (conversationId) => `draft.${boot.username}.${conversationId ?? "new"}`;

/** Why the server would refuse it, or nothing. @param {File} file */
export function sizeRefusal({ name, size }) {
  if (size <= boot.max_file_size) return "";
  const limit = formatSize(boot.max_file_size);
  return interpolate(gettext("%(name)s is larger than %(limit)s."), { name, limit });
}

/** What has been typed, attached and chosen in one conversation, and not sent. */
export class Draft {
  text = signal("");
  files = signal(/** @type {FileInfo[]} */ ([]));
  options = signal(DEFAULT_OPTIONS);
  uploading = signal(/** @type {File[]} */ ([]));
  /** Why the last upload or send failed. */
  problem = signal("");
  /** The words that the portal last put here, which are nobody's to keep. */
  suggested = "";
  #key;

  /** @param {string | null} conversationId */
  constructor(conversationId) {
    this.#key = keyOf(conversationId);
    const kept = read(this.#key, /** @type {Content} */ ({ text: "", files: [] }));
    this.text.value = kept.text;
    this.files.value = kept.files;
    this.options.value = { ...DEFAULT_OPTIONS, ...kept.options };
  }

  /** @param {Partial<Content>} content */
  set({ text = this.text.value, files = this.files.value, options = this.options.value }) {
    batch(() => {
      this.text.value = text;
      this.files.value = files;
      this.options.value = options;
    });
    const isBlank = !text && !files.length;
    const isUsual = JSON.stringify(options) === JSON.stringify(DEFAULT_OPTIONS);
    write(this.#key, isBlank && isUsual ? null : { text, files, options });
  }

  /** @param {Partial<Options>} options */
  choose(options) {
    this.set({ options: { ...this.options.value, ...options } });
  }

  /** Takes up what the last message was sent with, unless another has been begun here.
   * @param {ConversationDetail} detail */
  resume({ messages, collections, assistant }) {
    const question = messages.findLast(({ role }) => role === "user");
    if (!question || this.text.value) return;
    const isChosen = assistant && !MENTION.test(question.content);
    this.choose(isChosen ? { collections, assistant, mode: "assistant" } : { collections });
  }

  /** Makes `@name` the leading mention, and keeps the words. @param {string} name Or none. */
  address(name) {
    this.set({ text: (name && `@${name} `) + this.text.value.replace(MENTION, "") });
  }

  /** Empties the draft, and returns what it held. Options that suit any topic stay.
   * @returns {Content} */
  take() {
    const options = this.options.value;
    const content = { text: this.text.value, files: this.files.value, options };
    this.set({ text: "", files: [], options: { ...options, choices: "", continues: null } });
    this.problem.value = "";
    return content;
  }

  /** Returns what could not be sent, ahead of anything typed since. @param {Content} content */
  putBack({ text, files, options }) {
    this.set({
      text: [text, this.text.value].filter(Boolean).join("\n\n"),
      files: [...files, ...this.files.value],
      options,
    });
  }

  /** @param {string} conversationId The id that a new chat has just been given. */
  moveTo(conversationId) {
    write(this.#key, null);
    this.#key = keyOf(conversationId);
    this.set({});
  }

  /** @param {File[]} files */
  attach(files) {
    this.problem.value = "";
    for (const file of files) {
      const refusal = this.#refusal(file);
      if (refusal) this.problem.value = refusal;
      else this.#upload(file);
    }
  }

  /** @param {FileInfo} file */
  detach(file) {
    this.set({ files: this.files.value.filter((other) => other !== file) });
    request("DELETE", `/api/files/${file.id}`).catch(ignoreFailure);
  }

  /** @param {File} file */
  #refusal(file) {
    if (this.files.value.length + this.uploading.value.length >= MAX_FILES) {
      const count = MAX_FILES;
      return interpolate(gettext("A message can hold up to %(count)s files."), { count });
    }
    return sizeRefusal(file);
  }

  /** @param {File} file */
  async #upload(file) {
    const form = new FormData();
    form.set("file", file);
    this.uploading.value = [...this.uploading.value, file];
    /** @type {Promise<FileInfo>} */
    const upload = request("POST", "/api/files", form);
    await upload.then(
      (info) => this.set({ files: [...this.files.value, info] }),
      onApiError((error) => (this.problem.value = `${file.name}: ${error.message}`)),
    );
    this.uploading.value = this.uploading.value.filter((other) => other !== file);
  }
}
