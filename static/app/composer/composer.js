import { ArrowUp, Paperclip, Square } from "icons";
import { useLayoutEffect, useRef } from "preact/hooks";
import { ChosenCollections, CollectionPicker } from "../documents/entry.js";
import { html } from "../html.js";
import { gettext, interpolate } from "../i18n.js";
import { Note } from "../run/notices.js";
import { mentionOf } from "../store/options.js";
import { boot } from "../store/session.js";
import { intervene, send, stop } from "../store/turns.js";
import { FileChip } from "../ui/file-chip.js";
import { IconButton } from "../ui/icon.js";
import { onKeys, valueOf } from "../ui/keys.js";
import { lazy } from "../ui/lazy.js";
import { TextArea } from "../ui/text-area.js";
import { focusComposer } from "./focus.js";
import { useMentions } from "./mentions.js";
import { modeOf, ModePicker } from "./modes.js";
import { AutonomyPicker, ModelPicker } from "./pickers.js";

/** @import {Chat} from "../store/chat.js" */

const OptionsBar = lazy(async () => (await import("./options-bar.js")).OptionsBar);
const SourcePicker = lazy(async () => (await import("../diagnosis/sources.js")).SourcePicker);

/** @param {{chat: Chat}} props */
export function Composer({ chat }) {
  const { draft } = chat;
  const box = useRef(/** @type {HTMLTextAreaElement | null} */ (null));
  const mentions = useMentions(chat);
  const text = draft.text.value;
  const busy = chat.busy.value;
  const hasContent = () => draft.text.value.trim() !== "" || draft.files.value.length > 0;
  const canSend = hasContent() && !draft.uploading.value.length && chat.loaded.value;
  const mode = modeOf(draft);
  const hasOptions = ["board", "team", "plan"].includes(mode) && !mentions.list && !busy;
  useLayoutEffect(focusComposer, []);

  function submit() {
    if (canSend && !chat.busy.value && hasContent()) send(chat);
  }
  /** @param {KeyboardEvent} event */
  const pressKey = (event) => mentions.takes(event) || onKeys({ enter: submit })(event);

  /** @param {ClipboardEvent} event */
  function paste(event) {
    // Office programs put a picture of the copied text on the clipboard beside the text itself.
    const { files, types } = /** @type {DataTransfer} */ (event.clipboardData);
    if (!files.length || (types.includes("text/plain") && types.includes("text/html"))) return;
    event.preventDefault();
    draft.attach([...files]);
  }

  /** A double click on Send must not land on the Stop that replaces it.
   * @param {MouseEvent} event */
  function press({ detail: clicks }) {
    if (clicks > 1) return;
    if (busy) stop(chat);
    else submit();
    focusComposer();
  }

  return html`
    <div class="composer-area column">
      ${!boot.has_provider && html`<${NoProvider} />`}
      ${draft.problem.value &&
      html`<div class="failure" role="alert"><p>${draft.problem.value}</p></div>`}
      <div class="composer">
        ${mentions.list}
        ${hasOptions && html`<${OptionsBar} chat=${chat} mode=${mode} />`}
        ${mode === "ops" && !mentions.list && !busy && html`<${SourcePicker} draft=${draft} />`}
        <${ChosenCollections} draft=${draft} />
        <${Attachments} chat=${chat} />
        <${TextArea} id="composer" box=${box} value=${text} aria-label=${gettext("Message")}
          placeholder=${gettext("Ask anything, or type @ for experts")} enterkeyhint="send"
          ...${mentions.attributes} onPaste=${paste}
          onInput=${(/** @type {Event} */ event) => draft.set({ text: valueOf(event) })}
          onKeyDown=${pressKey} />
        <div class="toolbar">
          <${AttachButton} chat=${chat} />
          <${CollectionPicker} draft=${draft} />
          <${ModePicker} draft=${draft} />
          <${AutonomyPicker} chat=${chat} />
          <${ModelPicker} chat=${chat} />
          <${IconButton} class="icon-button send" icon=${busy ? Square : ArrowUp} data-busy=${busy}
            label=${busy ? gettext("Stop") : gettext("Send")} disabled=${!busy && !canSend}
            onClick=${press} />
        </div>
        ${busy && canSend && text.trim() && chat.activeRunId.value && !mentions.list &&
        html`<button class="button interject" onClick=${() => intervene(chat)}>
          ${interjectLabel(chat, mentionOf(text))}
        </button>`}
      </div>
    </div>
  `;
}

/** @param {Chat} chat @param {string} mention */
function interjectLabel({ lastRun }, mention) {
  const { board, mode } = lastRun.value ?? {};
  const name = board?.experts.find(({ slug }) => slug === mention)?.name;
  if (name) return interpolate(gettext("Ask %(name)s"), { name });
  if (mode === "board") return gettext("Tell the board");
  return mode === "team" ? gettext("Tell the team") : gettext("Add to the reply in progress");
}

function NoProvider() {
  const text = boot.is_admin
    ? gettext("No model is connected yet.")
    : gettext("No model is connected yet. Ask an administrator to set one up.");
  return html`<div class="no-provider">
    <${Note} warning text=${text} />
    ${boot.is_admin &&
    html`<a class="button primary" href="/setup">${gettext("Connect a model")}</a>`}
  </div>`;
}

/** @param {{chat: Chat}} props */
function Attachments({ chat: { draft } }) {
  if (!draft.files.value.length && !draft.uploading.value.length) return null;
  return html`<ul class="files">
    ${draft.files.value.map(
      (file) => html`<${FileChip} file=${file} onRemove=${() => draft.detach(file)} />`,
    )}
    ${draft.uploading.value.map((file) => html`<${FileChip} file=${file} />`)}
  </ul>`;
}

/** @param {{chat: Chat}} props */
function AttachButton({ chat }) {
  const picker = useRef(/** @type {HTMLInputElement | null} */ (null));
  function chosen() {
    const input = /** @type {HTMLInputElement} */ (picker.current);
    chat.draft.attach([...(input.files ?? [])]);
    // Otherwise choosing the same file again would not count as a change.
    input.value = "";
  }
  return html`
    <input type="file" id="attach" multiple hidden ref=${picker} onChange=${chosen} />
    <${IconButton} icon=${Paperclip} label=${gettext("Attach files")}
      onClick=${() => picker.current?.click()} />
  `;
}
