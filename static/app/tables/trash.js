import { Table2, Trash2 } from "icons";
import { Columns3, TextSearch } from "icons/tables";
import { useState } from "preact/hooks";
import { request } from "../api.js";
import { html } from "../html.js";
import { gettext, interpolate } from "../i18n.js";
import { Dialog, dialog } from "../ui/dialog.js";
import { useAttempt } from "../ui/form.js";
import { Icon, IconButton } from "../ui/icon.js";
import { Problem, useAnswer } from "./widgets.js";
import { records } from "./words.js";

/** @import {Page} from "../types.js" */
/** @import {Trashed} from "./types.js" */

const ICONS = { table: Table2, field: Columns3, records: TextSearch };

/** @param {() => unknown} onRestored @param {string} [tableId] Leaves out other tables. */
export function showTrash(onRestored, tableId) {
  dialog.value = html`<${Trash} onRestored=${onRestored} tableId=${tableId} />`;
}

/** @param {{onRestored: () => unknown, tableId?: string}} props */
function Trash({ onRestored, tableId }) {
  const [revision, setRevision] = useState(0);
  const [doomed, setDoomed] = useState("");
  const { attempt, problem } = useAttempt();
  const url = `/api/trash?limit=1000${tableId ? `&table=${tableId}` : ""}`;
  /** @type {ReturnType<typeof useAnswer<Page<Trashed>>>} */
  const { answer, error } = useAnswer(url, undefined, revision);

  /** @param {"POST" | "DELETE"} method @param {string} path */
  const send = (method, path) => () =>
    attempt(async () => {
      await request(method, `/api/trash/${path}`);
      setRevision((last) => last + 1);
      await onRestored();
    });
  /** @param {Trashed} item */
  function draw(item) {
    const { id, kind, role } = item;
    return html`<li key=${id}>
      <${Icon} of=${ICONS[kind]} />
      <div><strong>${titleOf(item)}</strong><small>${detailsOf(item)}</small></div>
      ${doomed === id
        ? html`<button class="button" onClick=${() => setDoomed("")}>${gettext("Cancel")}</button>
          <button class="button danger" onClick=${send("DELETE", id)}>
            ${gettext("Delete for good")}
          </button>`
        : html`<button class="button" onClick=${send("POST", `${id}/restore`)}>
            ${gettext("Restore")}
          </button>
          ${role === "owner" &&
          html`<${IconButton} icon=${Trash2} label=${gettext("Delete for good")}
            onClick=${() => setDoomed(id)} />`}`}
    </li>`;
  }

  return html`<${Dialog} title=${gettext("Trash")} wide>
    <p class="muted">${gettext("Deleted tables, fields and records are kept for 7 days.")}</p>
    <${Problem} error=${error} />${problem}
    ${answer?.results.length === 0 && html`<p>${gettext("The trash is empty.")}</p>`}
    <ul class="trash">${answer?.results.map(draw)}</ul>
  <//>`;
}

/** @param {Trashed} item */
function titleOf({ kind, name, record_count }) {
  if (kind === "field") return interpolate(gettext("The field “%(name)s”"), { name });
  return kind === "table" ? name : [records(record_count ?? 0), name].filter(Boolean).join(": ");
}

/** @param {Trashed} item */
function detailsOf({ kind, table_name, record_count, deleted_at }) {
  const style = /** @type {const} */ ({ dateStyle: "medium", timeStyle: "short" });
  const when = new Date(deleted_at).toLocaleString(document.documentElement.lang, style);
  return `${kind === "table" ? records(record_count ?? 0) : table_name} · ${when}`;
}
