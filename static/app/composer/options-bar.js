/** The choices for a board, a team or a plan, shown above the message. */

import { ChevronDown, Settings, X } from "icons";
import { formatNumber, formatRounds } from "../format.js";
import { html } from "../html.js";
import { gettext, interpolate } from "../i18n.js";
import { Field } from "../ui/form.js";
import { Icon, IconButton } from "../ui/icon.js";
import { valueOf } from "../ui/keys.js";
import { Menu } from "../ui/menu.js";
import { Estimate } from "./estimate.js";
import { SeatPicker } from "./seat-picker.js";

/** @import {ComponentChildren} from "preact" */
/** @import {Chat} from "../store/chat.js" */
/** @import {Draft} from "../store/draft.js" */

const MOST_ROUNDS = 10;
const HIGHEST_CAP = 2_000_000_000;

/** @param {{chat: Chat, mode: "board" | "team" | "plan"}} props */
export function OptionsBar({ chat, mode }) {
  const { draft } = chat;
  return html`
    <div class="options-bar">
      ${mode === "board"
        ? html`<${BoardOptions} chat=${chat} />`
        : html`
            ${mode === "team" && html`<${SeatPicker} draft=${draft} isBoard=${false} />`}
            <${Switch} draft=${draft} name="confirmPlan" label=${gettext("Confirm the plan")}
              title=${gettext("You see the plan, and can edit it, before work begins")} />
            <${More} draft=${draft} />
          `}
      ${mode !== "plan" && html`<${Estimate} key=${mode} chat=${chat} mode=${mode} />`}
    </div>
  `;
}

/** @param {{chat: Chat}} props */
function BoardOptions({ chat }) {
  const { draft } = chat;
  const { continues, compare } = draft.options.value;
  return html`
    ${continues
      ? html`<span class="continues">
          ${gettext("One more round")}
          <${IconButton} icon=${X} label=${gettext("Start a new meeting instead")}
            onClick=${() => draft.choose({ continues: null })} />
        </span>`
      : html`
          <${SeatPicker} draft=${draft} isBoard />
          <${Rounds} draft=${draft} />
          <${Switch} draft=${draft} name="clarify" label=${gettext("Ask me first")}
            title=${gettext("The moderator asks you a few questions before the board meets")} />
        `}
    <${More} draft=${draft}>
      <label class="menu-item">
        <span>
          ${gettext("Compare with one model")}
          <small>${gettext("Shows its answer, and the cost of each")}</small>
        </span>
        <input type="checkbox" checked=${compare}
          onChange=${() => draft.choose({ compare: !compare })} />
      </label>
      <hr />
      ${!continues && html`<${FirstRound} draft=${draft} />`}
    <//>
  `;
}

/** @param {{draft: Draft}} props */
function FirstRound({ draft }) {
  const { tools, choices } = draft.options.value;
  return html`
    <${Field} as="textarea" label=${gettext("Options to vote on")} value=${choices}
      hint=${gettext("One to a line. Left empty, the moderator names them.")}
      onValue=${(/** @type {string} */ choices) => draft.choose({ choices })} />
    <${Field} as="select" label=${gettext("Read-only tools for the experts")} value=${tools}
      onValue=${(/** @type {"" | "yes" | "no"} */ tools) => draft.choose({ tools })}>
      <option value="">${gettext("Unless the model is local")}</option>
      <option value="yes">${gettext("Always")}</option>
      <option value="no">${gettext("Only for attachments")}</option>
    <//>
  `;
}

/** @param {{draft: Draft, name: "clarify" | "confirmPlan", label: string, title: string}} props */
function Switch({ draft, name, label, title }) {
  const isOn = draft.options.value[name];
  return html`<label class="switch" title=${title}>
    <input type="checkbox" checked=${isOn} onChange=${() => draft.choose({ [name]: !isOn })} />
    ${label}
  </label>`;
}

/** @param {{draft: Draft}} props */
function Rounds({ draft }) {
  const counts = Array.from({ length: MOST_ROUNDS }, (_, index) => index + 1);
  return html`<span class="picker">
    <select aria-label=${gettext("Rounds")} value=${draft.options.value.rounds}
      onChange=${(/** @type {Event} */ event) => draft.choose({ rounds: Number(valueOf(event)) })}>
      ${counts.map((count) => html`<option value=${count}>${formatRounds(count)}</option>`)}
    </select>
    <${Icon} of=${ChevronDown} />
  </span>`;
}

/** @param {{draft: Draft, children?: ComponentChildren}} props */
function More({ draft, children }) {
  const options = draft.options.value;
  const face = options.cap
    ? interpolate(gettext("Cap: %(cap)s"), { cap: formatNumber(options.cap) })
    : gettext("Options");
  /** @param {string} typed */
  function setCap(typed) {
    const cap = Math.min(Number(typed.replace(/\D/g, "")), HIGHEST_CAP);
    draft.choose({ cap: cap || null });
  }
  return html`
    <${Menu} class=${options.cap ? "button quiet more capped" : "button quiet more"}
      face=${html`<${Icon} of=${Settings} /><span>${face}</span>`}>
      ${children}
      <${Field} label=${gettext("Cap, in tokens")} inputmode="numeric" value=${options.cap ?? ""}
        placeholder=${gettext("No cap")} hint=${gettext("The run stops when it gets there.")}
        onValue=${setCap} />
    <//>
  `;
}
