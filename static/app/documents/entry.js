/** The ways into documents. All that is behind them is fetched on first use. */

import { BookOpen } from "icons";
import { html } from "../html.js";
import { gettext, interpolate } from "../i18n.js";
import { Dialog, dialog } from "../ui/dialog.js";
import { Icon } from "../ui/icon.js";
import { lazy } from "../ui/lazy.js";
import { Menu } from "../ui/menu.js";

/** @import {Draft} from "../store/draft.js" */
/** @import {Source} from "../types.js" */

const Preview = lazy(async () => (await import("./preview.js")).Preview);
const Cited = lazy(async () => (await import("./cited.js")).Cited);
const Choices = lazy(async () => (await import("./picker.js")).DraftChoices);
const Chips = lazy(async () => (await import("./picker.js")).DraftChips);

/** @param {string} name */
export const isPicture = (name) => /\.(png|jpe?g|gif|webp|svg)$/i.test(name);

/** A link's attributes. A plain click shows the file, and any other use of the link saves it.
 * @param {string} url @param {string} name */
export const previewing = (url, name) => ({
  href: url,
  /** @param {MouseEvent} event */
  onClick(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    dialog.value = html`<${Dialog} title=${name} wide><${Preview} url=${url} name=${name} /><//>`;
  },
});

/** @param {Source} source */
export const pageName = ({ title: name, page }) =>
  interpolate(gettext("%(name)s, page %(page)s"), { name, page: page ?? 1 });

/** @param {Source} source */
export function showCited(source) {
  dialog.value = html`<${Dialog} title=${pageName(source)} wide><${Cited} source=${source} /><//>`;
}

/** @param {{draft: Draft}} props */
export function CollectionPicker({ draft }) {
  return html`<${Menu} label=${gettext("Use collections")} face=${html`<${Icon} of=${BookOpen} />`}>
    <${Choices} draft=${draft} />
  <//>`;
}

/** @param {{draft: Draft}} props */
export const ChosenCollections = ({ draft }) =>
  draft.options.value.collections.length > 0 && html`<${Chips} draft=${draft} />`;
