import { CircleCheck } from "icons";
import { html } from "../../html.js";
import { formatNumber } from "../../format.js";
import { gettext, interpolate } from "../../i18n.js";
import { Note } from "../../run/notices.js";
import { dialog } from "../../ui/dialog.js";
import { Field as Input, useKept } from "../../ui/form.js";
import { showFill } from "../agents/fill.js";
import { FormulaEditor } from "../formula/editor.js";
import { isWritable } from "../values.js";
import { FormDialog, Problem, Select, useAnswer } from "../widgets.js";
import { offerUndo } from "./changes.js";
import { Settings } from "./settings.js";
import { TYPE_CHOICES } from "./types.js";

/** @import {Definition, Field} from "../state.js" */
/** @import {Table} from "../store/table.js" */
/** @import {ConversionPreview, FieldType} from "../types.js" */

/** @param {Table} table @param {Field} [field] Absent for a new one. */
export function showField(table, field) {
  dialog.value = html`<${FieldDialog} table=${table} field=${field} />`;
}

/** A new field for an agent to fill. @param {Table} table @param {string} instruction */
export function showAiField(table, instruction) {
  const start = { type: "ai", options: { instruction } };
  dialog.value = html`<${FieldDialog} table=${table} start=${start} />`;
}

/** @param {{table: Table, field?: Field, start?: Partial<Definition>}} props */
function FieldDialog({ table, field, start }) {
  /** @type {Definition} */
  const stored = {
    name: field?.name ?? "",
    type: field?.type ?? "text",
    options: field?.options ?? {},
    formula: field?.formula ?? "",
    ...start,
  };
  // Only what was changed is kept, so that it never brings back what somebody has changed since.
  const none = /** @type {Partial<Definition>} */ ({});
  const [changed, keep, forget] = useKept(
    `field.${table.id}.${field?.id ?? start?.type ?? "new"}`,
    none,
  );
  const change = (/** @type {Partial<Definition>} */ part) => keep({ ...changed, ...part });
  const { name, type, options, formula } = { ...stored, ...changed };
  const choices = options.choices?.filter((choice) => choice.name.trim());
  const definition = {
    type,
    options: { ...options, choices },
    formula: type === "formula" ? formula : null,
  };

  const isRetyped = !!field && (type !== field.type || options.output !== field.options.output);
  const converts =
    isRetyped && isWritable({ ...field, type }) && (type !== "link" || options.table);
  /** @type {ReturnType<typeof useAnswer<ConversionPreview>>} */
  const preview = useAnswer(
    converts ? `${table.url}/fields/${field.id}/preview` : null,
    definition,
  );

  async function save() {
    /** @type {Field} */
    const saved = await table.send(
      field ? "PATCH" : "POST",
      field ? `/fields/${field.id}` : "/fields",
      {
        name,
        ...definition,
      },
    );
    forget();
    if (field && (isRetyped || formula !== stored.formula)) {
      offerUndo(table, saved, gettext("“%(name)s” was changed."));
    }
    if (!field) table.added.value = saved.id;
    if (!field && type === "ai") showFill(table, saved);
  }

  return html`
    <${FormDialog} title=${field ? gettext("Edit field") : gettext("New field")} wide action=${save}
      verb=${field ? gettext("Save") : gettext("Add field")} disabled=${preview.loading}
      onCancel=${forget}>
      <div class="side-by-side">
        <${Input} label=${gettext("Name")} value=${name} required autofocus maxlength="200"
          onValue=${(/** @type {string} */ name) => change({ name })} />
        <${Select} label=${gettext("Type")} value=${type} choices=${TYPE_CHOICES}
          onValue=${(/** @type {FieldType} */ type) => change({ type })} />
      </div>
      ${type === "formula" &&
      html`<${FormulaEditor} table=${table} fieldId=${field?.id} label=${gettext("Formula")}
        value=${formula} onValue=${(/** @type {string} */ formula) => change({ formula })} />`}
      <${Settings} table=${table} type=${type} options=${options}
        set=${(/** @type {object} */ part) => change({ options: { ...options, ...part } })} />
      <div role="status" class="stack">
        ${isRetyped &&
        isWritable(field) &&
        !isWritable({ ...field, type }) &&
        html`<${Note} warning
          text=${gettext("Computed values will replace what is in the cells. You can undo this.")} />`}
        ${preview.loading
          ? html`<${Note} text=${gettext("Checking what will convert…")} />`
          : preview.answer && html`<${Conversion} ...${preview.answer} />`}
      </div>
      <${Problem} error=${preview.error} />
    <//>
  `;
}

/** @param {ConversionPreview} props */
function Conversion({ total, failed, examples }) {
  const counts = { total: formatNumber(total), failed: formatNumber(failed) };
  if (!failed)
    return html`<${Note} icon=${CircleCheck} text=${gettext("Every value converts.")} />`;
  const warning = gettext(
    "%(failed)s of %(total)s values will not convert, and will be emptied. You can undo this.",
  );
  return html`
    <${Note} warning text=${interpolate(warning, counts)} />
    <ul class="examples">
      ${examples.map(({ value }) => html`<li class="chip plain">${value}</li>`)}
    </ul>
  `;
}
