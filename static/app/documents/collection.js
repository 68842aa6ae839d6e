/** One collection: its documents with how far each is indexed, and a search to try it out. */

import { ChevronLeft, Pencil, RefreshCw, SquarePen, Upload } from "icons";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { ignoreFailure, onApiError, request } from "../api.js";
import { focusComposer } from "../composer/focus.js";
import { html } from "../html.js";
import { gettext } from "../i18n.js";
import { Note } from "../run/notices.js";
import { blank, navigate } from "../store/chats.js";
import { sizeRefusal } from "../store/draft.js";
import { Field, onSubmit, useAttempt } from "../ui/form.js";
import { Icon, IconButton } from "../ui/icon.js";
import { DeleteButton, isIndexing, Row } from "./row.js";
import { NoteForm } from "./note.js";
import { Preview } from "./preview.js";
import { Search } from "./search.js";
import { loadCollections } from "./store.js";

/** @import {CollectionDetail, DocumentDetail, Page} from "../types.js" */

const POLL_MS = 1000;

/** @param {string} url */
function useDocuments(url) {
  const [documents, setDocuments] = useState(/** @type {DocumentDetail[]} */ ([]));
  const latest = useRef(0);
  async function reload() {
    const turn = ++latest.current;
    /** @type {Page<DocumentDetail>} */
    const page = await request("GET", `${url}/documents?limit=1000`);
    if (turn === latest.current) setDocuments(page.results);
  }
  useEffect(() => void reload().catch(ignoreFailure), []);
  useEffect(() => {
    if (!documents.some(isIndexing)) return;
    const again = onApiError(() => setDocuments([...documents]));
    const timer = setTimeout(() => reload().catch(again), POLL_MS);
    return () => clearTimeout(timer);
  }, [documents]);
  return { documents, reload };
}

/** Files go one after another, and one that is refused does not stop the rest.
 * @param {string} url @param {() => Promise<unknown>} refresh */
function useUploads(url, refresh) {
  const [waiting, setWaiting] = useState(0);
  const [refusals, setRefusals] = useState(/** @type {string[]} */ ([]));
  /** @param {File} file */
  function send(file) {
    const form = new FormData();
    form.set("file", file);
    const refused = onApiError(({ message }) => `${file.name}: ${message}`);
    return request("POST", `${url}/documents`, form).then(() => "", refused);
  }
  /** Whether all were taken. @param {File[]} files */
  async function upload(files) {
    let taken = true;
    setRefusals([]);
    setWaiting((count) => count + files.length);
    for (const file of files) {
      const refusal = sizeRefusal(file) || (await send(file));
      if (refusal) setRefusals((others) => [...others, refusal]);
      taken &&= !refusal;
      await refresh().catch(ignoreFailure);
      setWaiting((count) => count - 1);
    }
    return taken;
  }
  return { upload, waiting, refusals };
}

/** @param {{collection: CollectionDetail, onClose: () => void}} props */
export function Collection({ collection, onClose }) {
  const url = `/api/collections/${collection.id}`;
  const { documents, reload } = useDocuments(url);
  const refresh = () => Promise.all([reload(), loadCollections()]);
  const { upload, waiting, refusals } = useUploads(url, refresh);
  const { attempt, problem } = useAttempt();
  const [name, setName] = useState(collection.name);
  const [isWriting, setWriting] = useState(false);
  const [shown, setShown] = useState(/** @type {{id: string, name: string, page?: number} | null} */ (null));
  const element = useRef(/** @type {HTMLElement | null} */ (null));
  const picker = useRef(/** @type {HTMLInputElement | null} */ (null));
  useLayoutEffect(() => element.current?.focus(), [shown]);
  // A deleted row takes the focus with it. One that arrives must not take it from anything.
  useLayoutEffect(() => {
    if (document.activeElement === document.body) element.current?.focus();
  }, [documents.length]);

  /** @param {"POST" | "PATCH" | "DELETE"} method @param {string} path @param {object} [body] */
  const change = (method, path, body) =>
    attempt(() => request(method, url + path, body).then(refresh));
  const remove = () => attempt(() => request("DELETE", url).then(loadCollections).then(onClose));
  /** @param {{currentTarget: HTMLInputElement}} event */
  function chosen({ currentTarget }) {
    upload([...(currentTarget.files ?? [])]);
    currentTarget.value = "";
  }
  /** @param {DragEvent} event */
  function drop(event) {
    event.preventDefault();
    upload([...(event.dataTransfer?.files ?? [])]);
  }
  function ask() {
    navigate(null);
    blank.draft.choose({ collections: [collection.id] });
    focusComposer();
  }
  const canGoFurther = documents.some(
    (each) => ["words_only", "interrupted"].includes(each.status) || each.problem === "too_slow",
  );

  return html`<div class="library" tabindex="-1" ref=${element} onDrop=${drop}
    onDragOver=${(/** @type {Event} */ event) => event.preventDefault()}>
    ${shown &&
    html`<${Preview} url="${url}/documents/${shown.id}" name=${shown.name} page=${shown.page}>
      <button class="button" onClick=${() => setShown(null)}>${gettext("Back")}</button>
    <//>`}
    <div class="library" hidden=${Boolean(shown)}>
      <form class="library-row" onSubmit=${onSubmit(() => change("PATCH", "", { name }))}>
        <${IconButton} type="button" icon=${ChevronLeft} label=${gettext("All collections")}
          onClick=${onClose} />
        <${Field} label=${gettext("Name")} required maxlength="60" value=${name}
          onValue=${setName} />
        ${name !== collection.name && html`<button class="button">${gettext("Rename")}</button>`}
        <${DeleteButton} name=${collection.name} onDelete=${remove} />
      </form>
      <div class="library-row">
        <input type="file" multiple hidden ref=${picker} onChange=${chosen} />
        <button class="button primary" onClick=${() => picker.current?.click()}>
          <${Icon} of=${Upload} />${waiting ? gettext("Uploading…") : gettext("Add files")}
        </button>
        <button class="button" onClick=${() => setWriting(true)}>
          <${Icon} of=${Pencil} />${gettext("Write a note")}
        </button>
        ${documents.length > 0 &&
        html`<button class="button" onClick=${ask}>
          <${Icon} of=${SquarePen} />${gettext("Ask about these")}
        </button>`}
        ${canGoFurther &&
        html`<button class="button" onClick=${() => change("POST", "/index")}>
          <${Icon} of=${RefreshCw} />${gettext("Finish indexing")}
        </button>`}
        <small>${gettext("PDF, Word, PowerPoint or text. You can also drop them here.")}</small>
      </div>
      ${isWriting &&
      html`<${NoteForm} onSave=${(/** @type {File} */ file) => upload([file])}
        onClose=${() => setWriting(false)} />`}
      ${problem}
      <div role="alert">${refusals.map((text) => html`<${Note} warning text=${text} />`)}</div>
      ${documents.length > 0 && html`<${Search} key=${documents.length} url=${url} onShow=${setShown} />`}
      <ul class="documents">
        ${documents.map(
          (each) => html`<${Row} key=${each.id} document=${each} onShow=${() => setShown(each)}
            onDelete=${() => change("DELETE", `/documents/${each.id}`)} />`,
        )}
      </ul>
    </div>
  </div>`;
}
