/** Choosing collections: for a conversation, and in the form of an expert or an assistant. */

import { BookOpen, Settings, X } from "icons";
import { useEffect } from "preact/hooks";
import { html } from "../html.js";
import { gettext, interpolate } from "../i18n.js";
import { go } from "../store/chats.js";
import { toggled } from "../ui/form.js";
import { Icon, IconButton } from "../ui/icon.js";
import { MenuItem } from "../ui/menu.js";
import { formatDocuments, useCollections } from "./store.js";

/** @import {Draft} from "../store/draft.js" */
/** @typedef {{value: string[], onChange: (ids: string[]) => void}} Choice */

const MOST_CHOSEN = 20;

/** The user's collections. One that has been deleted is dropped from the choice.
 * @param {Choice} choice */
function useChoice({ value, onChange }) {
  const known = useCollections();
  useEffect(() => {
    const living = value.filter((id) => known?.some((each) => each.id === id) ?? true);
    if (living.length < value.length) onChange(living);
  }, [known]);
  return known;
}

/** @param {Draft} draft @returns {Choice} */
const choiceOf = (draft) => ({
  value: draft.options.value.collections,
  onChange: (collections) => draft.choose({ collections }),
});

/** @param {Choice} props */
function Choices({ value, onChange }) {
  const known = useChoice({ value, onChange });
  if (known?.length === 0) {
    return html`<p class="muted no-collections">${gettext("You have no collections yet.")}</p>`;
  }
  return known?.map(({ id, name, documents }) => {
    const isChosen = value.includes(id);
    return html`<label class="menu-item" key=${id}>
      <${Icon} of=${BookOpen} />
      <span>${name}<small>${formatDocuments(documents)}</small></span>
      <input type="checkbox" checked=${isChosen} onChange=${() => onChange(toggled(value, id))}
        disabled=${!isChosen && value.length >= MOST_CHOSEN} />
    </label>`;
  });
}

/** @param {Choice} props */
export function CollectionsField(props) {
  return html`<fieldset>
    <legend>${gettext("Documents to draw on")}</legend>
    <div class="expert-choices"><${Choices} ...${props} /></div>
  </fieldset>`;
}

/** @param {{draft: Draft}} props */
export function DraftChoices({ draft }) {
  return html`
    <${Choices} ...${choiceOf(draft)} />
    <hr />
    <${MenuItem} icon=${Settings} onClick=${() => go("/documents")}>
      ${gettext("Manage documents…")}
    <//>
  `;
}

/** @param {{draft: Draft}} props */
export function DraftChips({ draft }) {
  const { value, onChange } = choiceOf(draft);
  const chosen = useChoice({ value, onChange })?.filter(({ id }) => value.includes(id));
  return html`<ul class="files" aria-label=${gettext("Collections in use")}>
    ${chosen?.map(
      ({ id, name }) => html`<li class="file-chip" key=${id}>
        <${Icon} of=${BookOpen} /><span>${name}</span>
        <${IconButton} icon=${X} onClick=${() => onChange(toggled(value, id))}
          label=${interpolate(gettext("Remove %(name)s"), { name })} />
      </li>`,
    )}
  </ul>`;
}
