/** Tables as they appear in a conversation. */

import { Table2 } from "icons";
import { Undo2 } from "icons/tables";
import { useState } from "preact/hooks";
import { request } from "../api.js";
import { html } from "../html.js";
import { gettext, interpolate } from "../i18n.js";
import { Note } from "../run/notices.js";
import { useAttempt } from "../ui/form.js";
import { Icon } from "../ui/icon.js";
import { Link } from "../ui/link.js";
import { loadStyles } from "./entry.js";
import { undoneText } from "./words.js";

/** @import {Run} from "../state.js" */
/** @import {TableRefused} from "../types.js" */
/** @import {Info} from "./state.js" */

const ACTIONS = {
  created: gettext("Created"),
  changed: gettext("Changed"),
  deleted: gettext("Deleted"),
};

/** @param {string} id @param {string} name @param {string} remark */
const link = (id, name, remark) => html`<${Link} class="button" href="/tables/${id}">
  <${Icon} of=${Table2} /><span>${name}</span><small>${remark}</small>
<//>`;

/** The tables that a run made or changed, and the attachments that could not become one.
 * @param {{run: Run}} props */
export function RunTables({ run }) {
  const [undone, setUndone] = useState("");
  const { attempt, busy, problem } = useAttempt();
  const written = run.tables.filter((it) => "table_id" in it);
  const undo = async () => setUndone(undoneText(await request("POST", `/api/runs/${run.id}/undo`)));
  const ids = [...new Set(written.map(({ table_id }) => table_id))];

  /** @param {string} id */
  function draw(id) {
    const events = written.filter(({ table_id }) => table_id === id);
    const { name, action } = events[events.length - 1];
    return action === "deleted"
      ? html`<span class="tag">${ACTIONS.deleted}: ${name}</span>`
      : link(id, name, ACTIONS[events[0].action]);
  }
  return html`
    ${run.tables.map((it) => "file_id" in it && html`<${Refused} ...${it} />`)}
    ${ids.length > 0 &&
    html`<div class="table-links">
      ${ids.map(draw)}
      ${run.outcome &&
    !undone &&
    html`<button class="button quiet" aria-busy=${busy} onClick=${() => attempt(undo)}>
        <${Icon} of=${Undo2} />${gettext("Undo these changes")}
      </button>`}
      <small role="status">${undone}</small>
    </div>`}
    ${problem}
  `;
}

/** @param {TableRefused} props */
function Refused({ file_id, file_name, error }) {
  async function open() {
    const [{ showImport }] = await Promise.all([import("./import/dialog.js"), loadStyles()]);
    showImport({ fileId: file_id, name: file_name });
  }
  const text = gettext("%(name)s did not become a table. %(reason)s");
  return html`<div class="table-links">
    <${Note} warning text=${interpolate(text, { name: file_name, reason: error.message })} />
    <button class="button" onClick=${open}>${gettext("Import it…")}</button>
  </div>`;
}

/** One click makes the table, and the button becomes the way to it.
 * @param {{from: "markdown" | "board", body: (button: HTMLElement) => object}} props */
function SaveAsTable({ from, body }) {
  const [made, setMade] = useState(/** @type {Info | null} */ (null));
  const { attempt, busy, problem } = useAttempt();
  /** @param {{currentTarget: HTMLElement}} event */
  const save = ({ currentTarget }) =>
    attempt(async () =>
      setMade(await request("POST", `/api/tables/from-${from}`, body(currentTarget))),
    );
  return html`<div class="table-links" aria-live="polite">
    ${made
      ? link(made.id, made.name, gettext("Open"))
      : html`<button class="button quiet" aria-busy=${busy} onClick=${save}>
          <${Icon} of=${Table2} />${gettext("Save as a table")}
        </button>`}
    ${problem}
  </div>`;
}

/** Follows a Markdown table. @param {{markdown: string}} props */
export function SaveMarkdown({ markdown }) {
  /** @param {HTMLElement} button */
  const body = (button) => ({
    markdown,
    run_id: button.closest("[data-run]")?.getAttribute("data-run"),
  });
  return html`<${SaveAsTable} from="markdown" body=${body} />`;
}

/** Follows a board's next actions. @param {{runId: string}} props */
export function SaveActions({ runId }) {
  return html`<${SaveAsTable} from="board" body=${() => ({ run_id: runId })} />`;
}
