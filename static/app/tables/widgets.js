/** Small parts that the pages and dialogs of tables share. */

import { ChevronRight, Upload } from "icons";
import { useEffect, useRef, useState } from "preact/hooks";
import { onApiError, request } from "../api.js";
import { html } from "../html.js";
import { gettext } from "../i18n.js";
import { isNarrow, sidebarOpen } from "../store/layout.js";
import { closeDialog, Dialog, dialog } from "../ui/dialog.js";
import { Field, onSubmit, useAttempt } from "../ui/form.js";
import { Icon } from "../ui/icon.js";
import { valueOf } from "../ui/keys.js";
import { Link } from "../ui/link.js";
import { PageHeader } from "../ui/page-header.js";

/** @import {ComponentChildren} from "preact" */
/** @import {ApiError} from "../api.js" */

const TYPING_PAUSE_MS = 200;

/** @template Answer @param {Promise<Answer>} asked
 * @returns {Promise<{answer?: Answer, error?: ApiError}>} */
export const outcomeOf = (asked) =>
  asked.then(
    (answer) => ({ answer }),
    onApiError((error) => ({ error })),
  );

/**
 * What a request answers, asked afresh when it changes. The last answer stays until the next.
 * @template Answer @param {string | null} url Null asks nothing. @param {object} [body] To POST.
 * @param {number} [revision] Asks again when it changes.
 * @returns {{answer?: Answer, error?: ApiError, loading: boolean}}
 */
export function useAnswer(url, body, revision) {
  const key = JSON.stringify([url, body, revision]);
  const [last, setLast] = useState(/** @type {{key?: string, answer?: Answer}} */ ({}));
  const pause = useRef(0);
  useEffect(() => {
    if (!url) return;
    let isWanted = true;
    async function ask() {
      /** @type {Promise<Answer>} */
      const asked = request(body ? "POST" : "GET", url ?? "", body);
      const outcome = await outcomeOf(asked);
      if (isWanted) setLast({ key, ...outcome });
    }
    const timer = setTimeout(ask, pause.current);
    pause.current = TYPING_PAUSE_MS;
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [key]);
  return url ? { ...last, loading: last.key !== key } : { loading: false };
}

/** @param {{error?: {message: string} | null, children?: ComponentChildren}} props */
export const Problem = ({ error, children }) =>
  error && html`<div class="failure" role="alert"><p>${error.message}</p>${children}</div>`;

/**
 * A frame with the page's title. Files can be dropped on it.
 * @param {{title: string, nested?: boolean, actions?: ComponentChildren, dropHint?: string,
 *   onFile?: (file: File) => void, children: ComponentChildren}} props
 */
export function Frame({ title, nested, actions, dropHint, onFile, children }) {
  const [dragging, setDragging] = useState(false);
  const crumb =
    nested &&
    html`<${Link} class="crumb" href="/tables">
      ${gettext("Tables")}<${Icon} of=${ChevronRight} />
    <//>`;

  /** @param {DragEvent} event */
  function drag(event) {
    if (!onFile || !event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setDragging(event.type === "dragover");
    if (event.type === "drop") onFile(event.dataTransfer.files[0]);
  }

  return html`
    <main class="tables" inert=${isNarrow.value && sidebarOpen.value}
      onDragOver=${drag} onDrop=${drag}>
      <${PageHeader} title=${title} crumb=${crumb}>${actions}<//>
      ${children}
      ${dragging &&
      html`<div class="drop-zone" onDragLeave=${() => setDragging(false)}>
        <${Icon} of=${Upload} />${dropHint}
      </div>`}
    </main>
  `;
}

/**
 * A dialog that closes once its action has succeeded, and otherwise says why it failed.
 * @param {{title: string, verb: string, action: () => Promise<unknown>, wide?: boolean,
 *   disabled?: boolean, aside?: ComponentChildren, onCancel?: () => void,
 *   children: ComponentChildren}} props
 */
export function FormDialog({ title, verb, action, wide, disabled, aside, onCancel, children }) {
  const { attempt, busy, problem } = useAttempt();
  /** The action may have opened the next dialog. @param {Event} event */
  async function submit(event) {
    const own = dialog.value;
    await action();
    if (dialog.value === own) closeDialog(event);
  }
  /** @param {Event} event */
  function cancel(event) {
    onCancel?.();
    closeDialog(event);
  }
  return html`<${Dialog} title=${title} wide=${wide}>
    <form class="table-form" onSubmit=${onSubmit((event) => attempt(() => submit(event)))}>
      ${children}${problem}
      <footer>
        ${aside}
        <button type="button" class="button" onClick=${cancel}>${gettext("Cancel")}</button>
        <button class="button primary" aria-busy=${busy} disabled=${disabled}>${verb}</button>
      </footer>
    </form>
  <//>`;
}

/** @typedef {{title: string, verb: string, name?: string,
 *   save: (name: string) => Promise<unknown>}} Naming */

/** @param {Naming} naming */
export function askName(naming) {
  dialog.value = html`<${NameDialog} ...${naming} />`;
}

/** @param {Naming} props */
function NameDialog({ title, verb, name = "", save }) {
  const [typed, setTyped] = useState(name);
  return html`<${FormDialog} title=${title} verb=${verb} action=${() => save(typed)}>
    <${Field} label=${gettext("Name")} value=${typed} onValue=${setTyped} required autofocus
      maxlength="200" onFocus=${selectAll} />
  <//>`;
}

/** @param {{currentTarget: HTMLInputElement}} event */
const selectAll = ({ currentTarget }) => currentTarget.select();

/**
 * @param {{label: string, bare?: boolean, value: string, choices: [string, string][],
 *   onValue: (value: string) => void}} props With `bare`, only screen readers get the label.
 */
export function Select({ label, bare, choices, onValue, ...rest }) {
  const options = choices.map(([value, text]) => html`<option value=${value}>${text}</option>`);
  const choose = (/** @type {Event} */ event) => onValue(valueOf(event));
  return bare
    ? html`<select aria-label=${label} onInput=${choose} ...${rest}>${options}</select>`
    : html`<${Field} as="select" label=${label} onValue=${onValue} ...${rest}>${options}<//>`;
}

/** @param {{id: string, name: string}[]} things @returns {[string, string][]} */
export const byName = (things) => things.map(({ id, name }) => [id, name]);

/** @param {{checked: boolean, onValue: (checked: boolean) => void,
 *   children: ComponentChildren}} props */
export function Check({ checked, onValue, children }) {
  return html`<label class="check">
    <input type="checkbox" checked=${checked} onChange=${() => onValue(!checked)} />${children}
  </label>`;
}

/** A bar without a `total` shows only that work goes on.
 * @param {{label: string, done?: number | null, total?: number | null}} props */
export function Meter({ label, done, total }) {
  const known = total ? { value: done, max: total } : {};
  return html`<label class="meter"><span>${label}</span><progress ...${known} /></label>`;
}

/** @param {{caption: string, head: ComponentChildren[], rows: ComponentChildren[][]}} props */
export function Sample({ caption, head, rows }) {
  return html`<div class="sample" tabindex="0" role="group" aria-label=${caption}>
    <table>
      <thead><tr>${head.map((cell) => html`<th>${cell}</th>`)}</tr></thead>
      <tbody>
        ${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`)}
      </tbody>
    </table>
  </div>`;
}
