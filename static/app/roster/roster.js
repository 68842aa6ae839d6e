/** The user's experts and saved panels: a list, and the form of whichever is being edited. */

import { Plus, Users } from "icons";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { ignoreFailure } from "../api.js";
import { formatList, formatRounds } from "../format.js";
import { html } from "../html.js";
import { gettext } from "../i18n.js";
import { experts, loadRoster, panels } from "../store/session.js";
import { Avatar, expertIn } from "../ui/avatar.js";
import { Icon } from "../ui/icon.js";
import { ExpertForm } from "./expert-form.js";
import { PanelForm } from "./panel-form.js";
import { Transfer } from "./transfer.js";

/** @import {ExpertDetail, PanelDetail} from "../types.js" */
/** @typedef {{kind: "expert" | "panel", key: string}} Subject The key of a new one is empty. */

/** @param {Subject} subject */
const buttonId = ({ kind, key }) => `edit-${kind}-${key}`;

export function Roster() {
  const [subject, setSubject] = useState(/** @type {Subject} */ ({ kind: "panel", key: "" }));
  const [editing, setEditing] = useState(/** @type {boolean | null} */ (null));
  // Another tab may have changed them.
  useEffect(() => void loadRoster().catch(ignoreFailure), []);
  // Focus returns to the button that opened the form, unless that was deleted.
  useLayoutEffect(() => {
    const ids = [buttonId(subject), buttonId({ ...subject, key: "" })];
    if (editing === false) ids.map((id) => document.getElementById(id)).find(Boolean)?.focus();
  }, [editing]);

  /** @param {Subject} next */
  const opens = (next) => ({
    id: buttonId(next),
    onClick() {
      setSubject(next);
      setEditing(true);
    },
  });
  const close = () => setEditing(false);

  if (editing && subject.kind === "expert") {
    const expert = experts.value.find(({ slug }) => slug === subject.key);
    return html`<${ExpertForm} expert=${expert} onClose=${close} />`;
  }
  if (editing) {
    const panel = panels.value.find(({ id }) => id === subject.key);
    return html`<${PanelForm} panel=${panel} seated=${[]} onClose=${close} />`;
  }

  /** @param {PanelDetail} panel */
  const drawPanel = ({ id, name, experts: slugs, rounds }) => html`<li key=${id}>
    <button class="menu-item" ...${opens({ kind: "panel", key: id })}>
      <span class="face"><${Icon} of=${Users} /></span>
      <span>${name}<small>
        ${formatList(slugs.map((slug) => expertIn(experts.value, slug).name))}
        ${` · ${formatRounds(rounds)}`}
      </small></span>
    </button>
  </li>`;

  /** @param {ExpertDetail} expert */
  const drawExpert = (expert) => html`<li key=${expert.slug}>
    <button class="menu-item" ...${opens({ kind: "expert", key: expert.slug })}>
      <${Avatar} expert=${expert} />
      <span>${expert.name}<small>${expert.description || `@${expert.slug}`}</small></span>
      ${expert.origin === "own" &&
      html`<b class="tag accent">${expert.overrides ? gettext("Edited") : gettext("Yours")}</b>`}
    </button>
  </li>`;

  /** @param {Subject["kind"]} kind @param {string} title @param {string} label */
  const heading = (kind, title, label) => html`<div class="roster-heading">
    <h3>${title}</h3>
    <button class="button" ...${opens({ kind, key: "" })}><${Icon} of=${Plus} />${label}</button>
  </div>`;

  const ownFirst = experts.value.toSorted((a, b) => +(b.origin === "own") - +(a.origin === "own"));
  return html`
    <div class="roster">
      ${heading("panel", gettext("Panels"), gettext("New panel"))}
      ${panels.value.length
        ? html`<ul>${panels.value.map(drawPanel)}</ul>`
        : html`<p class="muted">${gettext("Save a group of experts, to call them together.")}</p>`}
      ${heading("expert", gettext("Experts"), gettext("New expert"))}
      <ul>${ownFirst.map(drawExpert)}</ul>
    </div>
    <${Transfer} />
  `;
}
