/** All that a chat loads of tables: the ways in. */

import { lazy } from "../ui/lazy.js";

/** @type {Record<string, Promise<unknown>>} */
const sheets = {};

/** @param {string} name */
const loadSheet = (name) =>
  (sheets[name] ??= new Promise((onload, onerror) => {
    const href = new URL(`../../css/tables/${name}.css`, import.meta.url).href;
    const properties = { rel: "stylesheet", href, onload, onerror };
    document.head.append(Object.assign(document.createElement("link"), properties));
  }));

/** Nothing is drawn before its styles are there, since the grid measures itself. */
export const loadStyles = () => Promise.all(["page", "grid", "forms", "chart"].map(loadSheet));

const inChat = async () => (await Promise.all([import("./chat.js"), loadSheet("chat")]))[0];

export const TablesPage = lazy(async () => {
  const [{ Page }] = await Promise.all([import("./page.js"), loadStyles()]);
  return Page;
});
export const RunTables = lazy(async () => (await inChat()).RunTables);
export const SaveMarkdown = lazy(async () => (await inChat()).SaveMarkdown);
export const SaveActions = lazy(async () => (await inChat()).SaveActions);
