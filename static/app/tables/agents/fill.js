import { LoaderCircle, Play, Plus } from "icons";
import { useEffect, useRef, useState } from "preact/hooks";
import { ignoreFailure } from "../../api.js";
import { formatDuration, formatNumber, formatSpend } from "../../format.js";
import { html } from "../../html.js";
import { gettext, interpolate } from "../../i18n.js";
import { Note } from "../../run/notices.js";
import { lastModel, models } from "../../store/session.js";
import { dialog } from "../../ui/dialog.js";
import { Field as Input, toggled, useAttempt, useKept } from "../../ui/form.js";
import { Icon } from "../../ui/icon.js";
import { showAiField } from "../fields/dialog.js";
import { usualWidth } from "../grid/geometry.js";
import { drawValue } from "../grid/value.js";
import { perform, stop } from "../runs.js";
import { displayText, isWritable } from "../values.js";
import { Check, FormDialog, Sample, Select, useAnswer } from "../widgets.js";
import { counted, records } from "../words.js";

/** @import {Field} from "../state.js" */
/** @import {Table} from "../store/table.js" */
/** @import {Estimate, FillResult, Row, TrialRow} from "../types.js" */

const MODES = {
  toolcall: gettext("Tool calls"),
  json: gettext("JSON"),
  text: gettext("Plain lines, for small models"),
};
/** Calls wait for each other when a cap is near, so a tight one would slow a small fill. */
const LEAST_CAP = 100_000;

/** Stops a fill that has gone astray. Filling again goes on from there.
 * @param {Estimate} estimate */
const capFor = ({ tokens }) => Math.max(2 * tokens, LEAST_CAP);

/** @param {Table} table @param {Field} [field] */
export function showFill(table, field) {
  dialog.value = html`<${FillDialog} table=${table} field=${field} />`;
}

/** @param {{table: Table, field?: Field}} props */
function FillDialog({ table, field }) {
  const writable = table.fields.value.filter(isWritable);
  const offered = models.value;
  const start = {
    fields: field ? [field.id] : [],
    instruction: field?.options.instruction ?? "",
    mode: field?.options.mode ?? "toolcall",
    model: field?.options.model ?? offered.find(({ id }) => id === lastModel.value)?.id ?? "",
    overwrite: false,
  };
  const none = /** @type {Partial<typeof start>} */ ({});
  const [changed, keep, forget] = useKept(`fill.${table.id}.${field?.id ?? "any"}`, none);
  const form = { ...start, ...changed };
  const bound = (/** @type {keyof typeof start} */ key) => ({
    value: form[key],
    onValue: (/** @type {unknown} */ value) => keep({ ...changed, [key]: value }),
  });
  const fields = writable.filter(({ id }) => form.fields.includes(id));
  const body = {
    ...form,
    ...table.scope.value,
    fields: fields.map(({ id }) => id),
    model: form.model || null,
  };

  const [tried, setTried] = useState(
    /** @type {{key: string, result: FillResult} | null} */ (null),
  );
  const result = tried?.key === JSON.stringify(body) ? tried.result : null;
  const { attempt, busy, problem } = useAttempt();
  const trying = useRef("");
  useEffect(() => () => void (trying.current && stop(trying.current).catch(ignoreFailure)), []);

  async function tryOut() {
    const asked = perform(
      `${table.url}/fill`,
      { ...body, trial: true },
      (id) => (trying.current = id),
    );
    const result = /** @type {FillResult} */ (await asked.finally(() => (trying.current = "")));
    setTried({ key: JSON.stringify(body), result });
  }
  async function fill() {
    const max_tokens = result?.estimate ? capFor(result.estimate) : null;
    await table.send("POST", "/fill", { ...body, max_tokens });
    keep({ ...changed, overwrite: false });
  }

  function fillNewField() {
    forget();
    showAiField(table, form.instruction);
  }

  const isReady = fields.length > 0 && !busy;
  const trial = html`<button type="button" class="button apart" disabled=${!isReady}
    onClick=${(/** @type {{currentTarget: HTMLButtonElement}} */ event) =>
      event.currentTarget.form?.reportValidity() && attempt(tryOut)}>
    <${Icon} of=${busy ? LoaderCircle : Play} spin=${busy} />${gettext("Try on five records")}
  </button>`;
  const verb = result?.estimate
    ? interpolate(gettext("Fill %(records)s"), { records: records(result.estimate.rows) })
    : gettext("Fill all");

  return html`<${FormDialog} title=${gettext("Fill with an agent")} verb=${verb} wide action=${fill}
    disabled=${!isReady} aside=${trial} onCancel=${forget}>
    <fieldset class="pills">
      <legend>${gettext("Fields to fill")}</legend>
      ${writable.map(
        ({ id, name }) => html`<${Check} checked=${form.fields.includes(id)}
          onValue=${() => keep({ ...changed, fields: toggled(form.fields, id) })}>${name}<//>`,
      )}
      ${!field &&
      html`<button type="button" class="button" onClick=${fillNewField}>
        <${Icon} of=${Plus} />${gettext("A new field")}
      </button>`}
    </fieldset>
    <${Input} as="textarea" rows="3"
      label=${gettext("Instruction")} autofocus ...${bound("instruction")}
      required=${fields.some(({ options }) => !options.instruction)}
      hint=${gettext("It sees one record at a time, and never overwrites what a person wrote.")} />
    <div class="side-by-side">
      <${Select} label=${gettext("Model")} ...${bound("model")}
        choices=${[["", gettext("The default model")], ...offered.map(({ id }) => [id, id])]} />
      <${Select} label=${gettext("It answers with")} choices=${Object.entries(MODES)}
        ...${bound("mode")} />
    </div>
    <${Check} checked=${form.overwrite} onValue=${bound("overwrite").onValue}>
      ${gettext("Also redo the cells that an agent wrote")}
    <//>
    ${!table.isWhole.value && html`<${Note}
      text=${gettext("Only the records in this view will be filled.")} />`}
    <div class="stack" role="status">
      ${result && html`<${Trial} table=${table} fields=${fields} ...${result} />`}
    </div>
    ${problem}
  <//>`;
}

/** @param {{table: Table, fields: Field[], trial: TrialRow[] | null,
 *   estimate: Estimate | null}} props */
function Trial({ table, fields, trial, estimate }) {
  if (!trial?.length) return html`<${Note} text=${gettext("There is nothing left to fill.")} />`;
  // The longest text is what an answer is judged by.
  const seen = [...table.rows.pages.value.values()].flat();
  const [title] = table.readable.value
    .filter(({ id }) => !fields.some((field) => field.id === id))
    .sort((one, other) => usualWidth(other, seen) - usualWidth(one, seen));
  const rows = trial.map(({ id, fields: values, error }) => [
    html`<${Title} table=${table} id=${id} field=${title} />`,
    ...fields.map((field, place) =>
      error
        ? place === 0 && html`<span class="error">${error}</span>`
        : drawValue(field, values[field.name] ?? null),
    ),
  ]);
  const head = [title?.name ?? gettext("Record"), ...fields.map(({ name }) => name)];
  return html`
    <${Sample} caption=${gettext("The trial")} head=${head} rows=${rows} />
    ${estimate &&
    html`<p class="forecast" ref=${bringIntoSight}>
      ${interpolate(
        gettext("Nothing is written yet. %(records)s would take about %(spend)s and %(time)s."),
        {
          records: records(estimate.rows),
          spend: formatSpend(
            estimate.tokens,
            estimate.cost === null ? null : Number(estimate.cost),
          ),
          time: lengthOf(estimate.seconds),
        },
      )}
      ${` ${counted(gettext("It stops at %(count)s tokens."), capFor(estimate))}`}
      ${estimate.cost === null && ` ${gettext("No price is set for this model.")}`}
    </p>`}
  `;
}

/** @param {HTMLElement | null} element */
const bringIntoSight = (element) => void element?.scrollIntoView({ block: "nearest" });

/** @param {number} seconds */
const lengthOf = (seconds) =>
  seconds < 120
    ? formatDuration(Math.max(seconds, 1) * 1000)
    : formatNumber(Math.round(seconds / 60), { style: "unit", unit: "minute" });

/** @param {{table: Table, id: number, field?: Field}} props */
function Title({ table, id, field }) {
  /** @type {ReturnType<typeof useAnswer<Row>>} */
  const { answer } = useAnswer(`${table.url}/records/${id}`);
  const text = (field && displayText(field, answer?.fields[field.name])) || `#${id}`;
  return html`<span class="excerpt" title=${text}>${text}</span>`;
}
