/** The map of conversations, and which one is open. */

import { computed, effect, signal, untracked } from "@preact/signals";
import { ignoreFailure, onApiError, request } from "../api.js";
import { gettext } from "../i18n.js";
import { openApprovals } from "../reducer.js";
import { Chat } from "./chat.js";
import { drawerOpen } from "./layout.js";
import { reloadList } from "./list.js";
import { DEFAULT_OPTIONS } from "./options.js";
import { toast } from "./session.js";
import { read, write } from "./storage.js";

/** @import {ConversationDetail, RunAccepted} from "../types.js" */

/** @type {Map<string, Chat>} */
const chats = new Map();

/** The chat that has no conversation yet. */
export let blank = watched(new Chat(null));
export const current = signal(blank);
/** The two parts of the address, such as `tables` and a table's id. */
export const address = signal({ place: "", id: "" });

/** @param {string | null} id */
export const pathOf = (id) => (id ? `/c/${id}` : "/");

/** @param {string | null} id Null opens a new chat. */
export function navigate(id) {
  go(pathOf(id));
}

/** @param {string} path */
export function go(path) {
  if (location.pathname !== path) history.pushState(null, "", path);
  openLocation();
}

export function openLocation() {
  const [, place, rest = ""] = location.pathname.split("/");
  const id = place === "c" && rest;
  address.value = { place, id: rest };
  if (id && !chats.has(id)) chats.set(id, watched(new Chat(id)));
  if (!id && blank.outgoing.value) blank = watched(new Chat(null));
  current.value = (id && chats.get(id)) || blank;
  drawerOpen.value = false;
  current.value.refresh();
}

/** Files a new chat under the id that the server gave it. @param {Chat} chat @param {string} id */
export function adopt(chat, id) {
  chats.set(id, chat);
  chat.id.value = id;
  chat.draft.moveTo(id);
  if (chat === blank) blank = watched(new Chat(null));
  if (chat === current.value) history.replaceState(null, "", pathOf(id));
}

/** @param {string} id @param {string} title */
export async function rename(id, title) {
  /** @type {ConversationDetail} */
  const detail = await request("PATCH", `/api/conversations/${id}`, { title });
  write(`untitled.${id}`, null);
  const chat = chats.get(id);
  if (chat) chat.title.value = detail.title;
  await reloadList();
}

/** @param {string} id */
export async function remove(id) {
  await request("DELETE", `/api/conversations/${id}`).catch(
    onApiError((error) => {
      if (error.code !== "not_found") throw error;
    }),
  );
  forget(id);
}

/** @param {Chat} chat */
export function clear(chat) {
  return chat.enqueue(async () => {
    await request("POST", `${chat.url}/clear`);
    chat.unfollow();
    await chat.load();
  });
}

/** Has the model write a title once there is an answer, even after a reload. @param {string} id */
export function wantTitle(id) {
  write(`untitled.${id}`, true);
}

/** @param {string} id */
function forget(id) {
  const chat = chats.get(id) ?? new Chat(id);
  chats.delete(id);
  chat.unfollow();
  chat.draft.set({ text: "", files: [], options: DEFAULT_OPTIONS });
  write(`untitled.${id}`, null);
  if (chat === current.value) {
    history.replaceState(null, "", "/");
    openLocation();
  }
  reloadList().catch(ignoreFailure);
}

/** Reacts to what happens in a chat, whether or not it is the open one. @param {Chat} chat */
function watched(chat) {
  let wasActive = false;
  effect(() => {
    const isActive = chat.outgoing.value !== null || chat.activeRunId.value !== null;
    const loaded = chat.loaded.value;
    untracked(() => {
      if (wasActive && !isActive && chat.id.value) reloadList().catch(ignoreFailure);
      if (loaded && !isActive) writeTitle(chat);
    });
    wasActive = isActive;
  });
  const isHeld = computed(() => {
    const run = chat.lastRun.value;
    return run !== null && (run.status === "paused" || openApprovals(run).length > 0);
  });
  let wasHeld = false;
  effect(() => {
    if (isHeld.value !== wasHeld) reloadList().catch(ignoreFailure);
    wasHeld = isHeld.value;
  });
  effect(() => {
    if (chat.gone.value) untracked(() => vanished(chat));
  });
  return chat;
}

/** @param {Chat} chat */
function vanished(chat) {
  const { text, files } = chat.draft.take();
  if (chat === current.value) toast.value = gettext("That conversation no longer exists.");
  forget(chat.id.value ?? "");
  blank.draft.putBack({ text, files });
}

/** @param {Chat} chat */
async function writeTitle(chat) {
  const key = `untitled.${chat.id.value}`;
  if (chat.lastRun.value?.status !== "succeeded" || !read(key, false)) return;
  write(key, null);
  try {
    /** @type {RunAccepted} */
    const { run_id } = await request("POST", `${chat.url}/title`);
    await request("GET", `/api/runs/${run_id}?wait=60`);
    await Promise.all([chat.refresh(), reloadList()]);
  } catch (error) {
    // The first words stay as the title, which is not worth an alert.
    ignoreFailure(error);
  }
}
