import { html } from "../html.js";
import { gettext } from "../i18n.js";
import { Field, onSubmit, useKept } from "../ui/form.js";

/** Typed text becomes a Markdown file. It is kept until `onSave` says that it was taken.
 * @param {{onSave: (file: File) => Promise<boolean>, onClose: () => void}} props */
export function NoteForm({ onSave, onClose }) {
  const [note, setNote, forget] = useKept("note", { title: "", text: "" });
  function end() {
    forget();
    onClose();
  }
  async function save() {
    const name = `${note.title.trim().replace(/[/\\]/g, "-")}.md`;
    if (await onSave(new File([`# ${note.title}\n\n${note.text}`], name))) end();
  }
  return html`<form class="library" onSubmit=${onSubmit(save)}>
    <${Field} label=${gettext("Title")} required maxlength="60" value=${note.title}
      onValue=${(/** @type {string} */ title) => setNote({ ...note, title })} />
    <${Field} as="textarea" rows="8" label=${gettext("Note")} required value=${note.text}
      onValue=${(/** @type {string} */ text) => setNote({ ...note, text })} />
    <div class="library-row">
      <button class="button primary">${gettext("Save")}</button>
      <button class="button" type="button" onClick=${end}>${gettext("Cancel")}</button>
    </div>
  </form>`;
}
