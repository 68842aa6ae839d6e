/** Changes to a field that can be taken back, each followed by the offer to. */

import { gettext, interpolate } from "../../i18n.js";

/** @import {Field} from "../state.js" */
/** @import {Table} from "../store/table.js" */

/** @param {Table} table @param {Field} field */
export const undoField = (table, field) => table.send("POST", `/fields/${field.id}/undo`);

/** @param {Table} table @param {Field} field @param {string} text Has a `%(name)s`.
 * @param {() => Promise<unknown>} undo */
export function offerUndo(table, field, text, undo = () => undoField(table, field)) {
  table.notice.value = { text: interpolate(text, { name: field.name }), undo };
}

/** @param {Table} table @param {Field} field */
export async function deleteField(table, field) {
  await table.send("DELETE", `/fields/${field.id}`);
  offerUndo(table, field, gettext("“%(name)s” was deleted."), () => table.restore(field.id));
}
