/** The user's assistants and those that others share, or the one that has been opened. */

import { Plus, Sparkles, SquarePen } from "icons";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { ignoreFailure } from "../api.js";
import { focusComposer } from "../composer/focus.js";
import { html } from "../html.js";
import { gettext, interpolate } from "../i18n.js";
import { blank, navigate } from "../store/chats.js";
import { assistants, loadRoster } from "../store/session.js";
import { closeDialog } from "../ui/dialog.js";
import { Fetched } from "../ui/fetched.js";
import { Icon, IconButton } from "../ui/icon.js";
import { AssistantForm } from "./form.js";
import { SharedAssistant } from "./shared.js";

/** @import {AssistantDetail, AssistantSummary} from "../types.js" */

export function Assistants() {
  // The id of a new one is empty.
  const [{ id, isOpen }, setSubject] = useState({ id: "", isOpen: false });
  const wasOpen = useRef(false);
  useEffect(() => void loadRoster().catch(ignoreFailure), []);
  // Focus returns to the button that opened it, unless that was deleted.
  useLayoutEffect(() => {
    const buttons = [id, ""].map((key) => document.getElementById(`assistant-${key}`));
    if (wasOpen.current) buttons.find(Boolean)?.focus();
    wasOpen.current = isOpen;
  }, [isOpen]);
  const close = () => setSubject({ id, isOpen: false });

  if (isOpen && !id) return html`<${AssistantForm} onClose=${close} />`;
  if (isOpen) {
    /** @param {AssistantDetail} found */
    const draw = (found) =>
      html`<${found.own ? AssistantForm : SharedAssistant} assistant=${found} onClose=${close} />`;
    return html`<${Fetched} url="/api/assistants/${id}" draw=${draw} />`;
  }

  /** @param {string} id */
  const opens = (id) => ({
    id: `assistant-${id}`,
    onClick: () => setSubject({ id, isOpen: true }),
  });

  /** @param {AssistantSummary} assistant */
  const row = (assistant) => html`<li key=${assistant.id}>
    <button class="menu-item" ...${opens(assistant.id)}>
      <span class="face"><${Icon} of=${Sparkles} /></span>
      <span>${assistant.name}<small>${subtitle(assistant)}</small></span>
      ${assistant.own && assistant.shared && html`<b class="tag accent">${gettext("Shared")}</b>`}
    </button>
    <${IconButton} icon=${SquarePen}
      label=${interpolate(gettext("New chat with %(name)s"), { name: assistant.name })}
      onClick=${(/** @type {Event} */ event) => chatWith(event, assistant)} />
  </li>`;

  const own = assistants.value.filter((each) => each.own);
  const others = assistants.value.filter((each) => !each.own);
  return html`
    <div class="roster assistants">
      <div class="roster-heading">
        <h3>${gettext("Yours")}</h3>
        <button class="button" ...${opens("")}>
          <${Icon} of=${Plus} />${gettext("New assistant")}
        </button>
      </div>
      ${own.length
        ? html`<ul>${own.map(row)}</ul>`
        : html`<p class="muted">
            ${gettext("Save a prompt, a model, tools and documents under a name.")}
          </p>`}
      ${others.length > 0 &&
      html`
        <div class="roster-heading"><h3>${gettext("Shared with you")}</h3></div>
        <ul>${others.map(row)}</ul>
      `}
    </div>
  `;
}

/** @param {AssistantSummary} assistant */
function subtitle({ slug, mentionable, own, owner, description }) {
  const by = !own && interpolate(gettext("by %(owner)s"), { owner });
  return [mentionable && `@${slug}`, by, description].filter(Boolean).join(" · ");
}

/** @param {Event} event @param {AssistantSummary} assistant */
function chatWith(event, { id }) {
  closeDialog(event);
  navigate(null);
  blank.draft.choose({ mode: "assistant", assistant: id });
  blank.draft.address("");
  focusComposer();
}
