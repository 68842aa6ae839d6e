import { useState } from "preact/hooks";
import { html } from "../../html.js";
import { gettext, interpolate } from "../../i18n.js";
import { Note } from "../../run/notices.js";
import { toggled } from "../../ui/form.js";
import { PLAIN_CHOICES, TYPES } from "../fields/types.js";
import { Sample, Select } from "../widgets.js";
import { records } from "../words.js";
import { LeftOutRows } from "./left-out.js";
import { Questions } from "./reading.js";

/** @import {ImportOptions} from "../state.js" */
/** @import {SheetPreview} from "../types.js" */

/**
 * One sheet as it would be imported. The options for rows need it to be the only one.
 * @param {{sheet: SheetPreview, options: ImportOptions, set: (part: ImportOptions) => void,
 *   isAlone: boolean, isTyped: boolean}} props `isTyped`: a table's fields decide the types.
 */
export function Sheet({ sheet, options: { types = {}, keep_rows = [] }, set, isAlone, isTyped }) {
  // A row that is brought in is no longer listed by the server, but can be left out again.
  const [brought, setBrought] = useState(/** @type {SheetPreview["left_out"]} */ ([]));
  const listed = [
    ...brought,
    ...sheet.left_out.filter(({ row }) => !brought.some((it) => it.row === row)),
  ];
  /** @param {number} row */
  function toggle(row) {
    setBrought(listed);
    set({ keep_rows: toggled(keep_rows, row) });
  }

  const columns = [
    ...sheet.columns,
    ...sheet.skipped.map((name) => ({ name, type: null, samples: [] })),
  ];
  const head = columns.map(({ name, type }) => {
    const choices = [
      ...(isTyped && type ? [[type, TYPES[type].label]] : PLAIN_CHOICES),
      ["skip", gettext("Leave out")],
    ];
    return html`<span>${name}</span>
      <${Select} bare label=${interpolate(gettext("Type of %(name)s"), { name })} choices=${choices}
        value=${(Object.hasOwn(types, name) ? types[name] : type) ?? "skip"}
        onValue=${(/** @type {string} */ type) => set({ types: { ...types, [name]: type } })} />`;
  });
  const length = Math.max(0, ...columns.map(({ samples }) => samples.length));
  const remarks = sheet.columns.flatMap(({ name, note }) => (note ? `${name}: ${note}` : []));
  const notes = [...sheet.notes, ...remarks];

  return html`<section class="stack">
    ${!isAlone && html`<h3>${sheet.name} <small>${records(sheet.row_count)}</small></h3>`}
    <${Questions} questions=${sheet.questions} set=${set} />
    <${Sample} caption=${gettext("The first rows")} head=${head}
      rows=${Array.from({ length }, (_, row) => columns.map(({ samples }) => samples[row]))} />
    ${[...new Set(notes)].map((text) => html`<${Note} text=${text} />`)}
    <${LeftOutRows} rows=${listed} count=${sheet.left_out_count + keep_rows.length}
      chosen=${keep_rows}
      onToggle=${isAlone && toggle} />
  </section>`;
}
