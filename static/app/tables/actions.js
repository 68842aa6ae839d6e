import { Download, Ellipsis, Info, LogOut, Pencil, RefreshCw, Trash2, Upload } from "icons";
import { FileSpreadsheet, Undo2, UserPlus } from "icons/tables";
import { request } from "../api.js";
import { html } from "../html.js";
import { gettext, interpolate } from "../i18n.js";
import { go } from "../store/chats.js";
import { showFailure, toast } from "../store/session.js";
import { confirm } from "../ui/dialog.js";
import { Icon } from "../ui/icon.js";
import { Menu, MenuItem } from "../ui/menu.js";
import { chooseFile } from "./import/dialog.js";
import { showOrigin } from "./import/origin.js";
import { showSharing } from "./share.js";
import { showTrash } from "./trash.js";
import { askName } from "./widgets.js";
import { ROLES } from "./words.js";

/** @import {Page} from "../types.js" */
/** @import {Info as TableInfo} from "./state.js" */
/** @import {Table} from "./store/table.js" */
/** @import {ShareInfo} from "./types.js" */

/** The browser streams the file to disk, and would not say why it was refused.
 * @param {Table} table @param {string} format */
function download(table, format) {
  const href = `${table.url}/export?format=${format}&${table.query.value}`;
  if (table.fields.value.some(({ pending }) => pending)) {
    toast.value = gettext("A field is still being calculated. Export when it is done.");
  } else if (format === "xlsx" && (table.rows.total.value ?? 0) >= 2 ** 20) {
    toast.value = gettext("No spreadsheet holds so many rows. Export them as CSV.");
  } else Object.assign(document.createElement("a"), { href, download: "" }).click();
}

/** @param {Table} table */
async function leave({ url }) {
  /** @type {Page<ShareInfo>} */
  const { results } = await request("GET", `${url}/shares`);
  await request("DELETE", `${url}/shares/${results[0].user_id}`);
}

/** What can be done with a table as a whole. @param {{table: Table, info: TableInfo}} props */
export function Actions({ table, info: { name, role } }) {
  const isOwner = role === "owner";
  const origin = table.origin.value;
  const save = (/** @type {string} */ name) => table.send("PATCH", "", { name });
  const rename = () =>
    askName({ title: gettext("Rename table"), verb: gettext("Rename"), name, save });
  function restored() {
    table.notice.value = null;
    return table.refresh();
  }
  const done = () => go("/tables");
  const remove = () =>
    confirm({
      title: gettext("Delete this table?"),
      text: interpolate(gettext("“%(name)s” can be restored from the trash for 7 days."), { name }),
      verb: gettext("Delete"),
      action: () => request("DELETE", table.url).then(done, showFailure),
    });
  const confirmLeaving = () =>
    confirm({
      title: gettext("Leave this table?"),
      text: gettext("Only its owner can share it with you again."),
      verb: gettext("Leave"),
      action: () => leave(table).then(done, showFailure),
    });

  return html`
    ${isOwner
      ? html`<button class="button quiet" aria-label=${gettext("Share")}
        onClick=${() => showSharing(table)}>
          <${Icon} of=${UserPlus} /><span>${gettext("Share")}</span>
        </button>`
      : html`<span class="tag">${ROLES[role]}</span>`}
    <${Menu} class="button quiet" label=${gettext("Export")}
      face=${html`<${Icon} of=${Download} /><span>${gettext("Export")}</span>`}>
      <${MenuItem} icon=${FileSpreadsheet}
        onClick=${() => download(table, "xlsx")}>${gettext("Excel (.xlsx)")}<//>
      <${MenuItem} icon=${Download} onClick=${() => download(table, "csv")}>${gettext("CSV")}<//>
      ${!table.isWhole.value &&
      html`<small class="menu-note">${gettext("Only the records in this view.")}</small>`}
    <//>
    <${Menu} label=${gettext("Table options")} face=${html`<${Icon} of=${Ellipsis} />`}>
      ${table.canEdit.value &&
      html`
        <${MenuItem} icon=${Pencil} onClick=${rename}>${gettext("Rename table")}<//>
        <${MenuItem} icon=${Upload}
          onClick=${() => chooseFile(table)}>${gettext("Add rows from a file")}<//>
        <${MenuItem} icon=${Undo2}
          onClick=${() => showTrash(restored, table.id)}>${gettext("Trash")}<//>
      `}
      ${(origin?.source || origin?.file_name) &&
      html`<${MenuItem} icon=${origin.key ? RefreshCw : Info} onClick=${() => showOrigin(table)}>
        ${origin.key ? gettext("Refresh from its source") : gettext("Where it came from")}
      <//>`}
      ${isOwner
        ? html`<${MenuItem} icon=${Trash2} danger onClick=${remove}>${gettext("Delete table")}<//>`
        : html`<${MenuItem}
          icon=${LogOut} danger onClick=${confirmLeaving}>${gettext("Leave table")}<//>`}
    <//>
  `;
}
