import { Plus, Table2, Trash2, Upload } from "icons";
import { Database, FileSpreadsheet } from "icons/tables";
import { useEffect, useState } from "preact/hooks";
import { request } from "../api.js";
import { html } from "../html.js";
import { gettext } from "../i18n.js";
import { go } from "../store/chats.js";
import { toast } from "../store/session.js";
import { Icon } from "../ui/icon.js";
import { valueOf } from "../ui/keys.js";
import { Link } from "../ui/link.js";
import { chooseFile, showImport } from "./import/dialog.js";
import { showTrash } from "./trash.js";
import { askName, Frame, outcomeOf, Problem } from "./widgets.js";
import { records, ROLES } from "./words.js";

/** @import {ApiError} from "../api.js" */
/** @import {Page} from "../types.js" */
/** @import {Info} from "./state.js" */

const SEARCH_FROM = 9;

async function allTables() {
  /** @type {Info[]} */
  const tables = [];
  for (let url = /** @type {string | null | undefined} */ ("/api/tables?limit=200"); url;) {
    /** @type {Page<Info>} */
    const page = await request("GET", url);
    tables.push(...page.results);
    url = page.next;
  }
  return tables;
}

function newTable() {
  const fields = [{ name: gettext("Name") }, { name: gettext("Notes") }];
  /** @param {string} name */
  async function save(name) {
    /** @type {Info} */
    const { id } = await request("POST", "/api/tables", { name, fields });
    go(`/tables/${id}`);
  }
  askName({ title: gettext("New table"), verb: gettext("Create"), save });
}

export function TableList() {
  const [{ answer: tables, error }, setState] = useState(
    /** @type {{answer?: Info[], error?: ApiError}} */ ({}),
  );
  const [search, setSearch] = useState("");
  const load = () => outcomeOf(allTables()).then(setState);
  // An import whose dialog was closed ends with a toast.
  useEffect(() => {
    load();
    addEventListener("focus", load);
    return () => removeEventListener("focus", load);
  }, [toast.value]);
  const found = tables?.filter(({ name }) =>
    name.toLowerCase().includes(search.trim().toLowerCase()),
  );

  return html`<${Frame} title=${gettext("Tables")}
    actions=${html`<button class="button quiet" aria-label=${gettext("Trash")}
      onClick=${() => showTrash(load)}>
      <${Icon} of=${Trash2} /><span>${gettext("Trash")}</span>
    </button>`}
    dropHint=${gettext("Drop a file to make a table of it")}
    onFile=${(/** @type {File} */ file) => showImport({ file })}>
    <div class="table-list">
      <section class="invite">
        <${Icon} of=${FileSpreadsheet} />
        <h2>${gettext("Drop in a spreadsheet")}</h2>
        <p class="muted">
          ${gettext("Excel, OpenDocument, CSV or JSON. Add formulas, or have an agent fill it in.")}
        </p>
        <div>
          <button class="button primary" onClick=${() => chooseFile()}>
            <${Icon} of=${Upload} />${gettext("Import a file")}
          </button>
          <button class="button" onClick=${() => showImport({})}>
            <${Icon} of=${Database} />${gettext("From a database")}
          </button>
          <button class="button" onClick=${newTable}><${Icon}
            of=${Plus} />${gettext("Empty table")}</button>
        </div>
      </section>
      <${Problem} error=${error} />
      ${tables &&
      tables.length >= SEARCH_FROM &&
      html`<input type="search" placeholder=${gettext("Find a table")}
        aria-label=${gettext("Find a table")}
        onInput=${(/** @type {Event} */ event) => setSearch(valueOf(event))} />`}
      <ul>${found?.map(card)}</ul>
    </div>
  <//>`;
}

/** @param {Info} table */
const card = ({ id, name, role, record_count, fields, file_name }) => html`<li key=${id}>
  <${Link} href="/tables/${id}">
    <${Icon} of=${Table2} /><strong>${name}</strong>
    <small>${fields.map((field) => field.name).join(" · ")}</small>
    <span>
      <span class="tag">${records(record_count)}</span>
      ${file_name && !file_name.startsWith(`${name}.`) && html`<small>${file_name}</small>`}
      ${role !== "owner" && html`<span class="tag accent">${ROLES[role]}</span>`}
    </span>
  <//>
</li>`;
