import { MessageSquare } from "icons";
import { request } from "../../api.js";
import { html } from "../../html.js";
import { gettext } from "../../i18n.js";
import { dialog } from "../../ui/dialog.js";
import { Icon } from "../../ui/icon.js";
import { Link } from "../../ui/link.js";
import { plainText } from "../values.js";
import { FormDialog, Problem, useAnswer } from "../widgets.js";
import { undoneText } from "../words.js";

/** @import {JsonValue, Page} from "../../types.js" */
/** @import {Field} from "../state.js" */
/** @import {Table} from "../store/table.js" */
/** @import {Provenance, Row} from "../types.js" */

/** @param {Table} table @param {string} runId */
export async function undoRun(table, runId) {
  const text = undoneText(await request("POST", `/api/runs/${runId}/undo`));
  table.dismiss(runId);
  table.notice.value = { text };
  await table.refresh();
}

/** @param {Table} table @param {Row} record @param {Field} field */
export function showProvenance(table, record, field) {
  dialog.value = html`<${ProvenanceDialog} table=${table} record=${record} field=${field} />`;
}

/** @param {JsonValue} source */
const textOf = (source) =>
  String(source && typeof source === "object" && "text" in source ? source.text : source);

/** @param {{table: Table, record: Row, field: Field}} props */
function ProvenanceDialog({ table, record, field }) {
  /** @type {ReturnType<typeof useAnswer<Page<Provenance>>>} */
  const { answer, error } = useAnswer(`${table.url}/records/${record.id}/provenance?limit=1000`);
  const found = answer?.results.find((it) => it.field === field.name);
  const runId = record.written[field.name];
  const conversation =
    found?.conversation_id &&
    html`<${Link} class="button quiet apart" href="/c/${found.conversation_id}"
      onClickCapture=${() => (dialog.value = null)}>
      <${Icon} of=${MessageSquare} />${gettext("Open the chat")}
    <//>`;

  return html`<${FormDialog} title=${gettext("Written by an agent")}
    verb=${gettext("Undo this run")} wide
    action=${() => undoRun(table, runId)} disabled=${!table.canEdit.value} aside=${conversation}>
    <dl class="facts">
      <dt>${field.name}</dt><dd>${plainText(field, record.fields[field.name])}</dd>
      <dt>${gettext("Run")}</dt><dd><code>${runId}</code></dd>
      ${found &&
      html`
        <dt>${gettext("Model")}</dt><dd>${found.model || gettext("Not known")}</dd>
        <dt>${gettext("Time")}</dt>
        <dd>${new Date(found.at).toLocaleString(document.documentElement.lang)}</dd>
        <dt>${gettext("Sources")}</dt>
        <dd>${found.sources.map(textOf).join("\n") || gettext("None")}</dd>
      `}
    </dl>
    <small>${gettext("Undoing takes back all that this run wrote. Later edits stay.")}</small>
    <${Problem} error=${error} />
  <//>`;
}
