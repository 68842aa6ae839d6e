import { ChevronDown, Pencil, Sparkles, Users } from "icons";
import { formatExperts, formatRounds } from "../format.js";
import { html } from "../html.js";
import { gettext } from "../i18n.js";
import { ExpertChoices } from "../roster/choices.js";
import { go } from "../store/chats.js";
import { experts, panels } from "../store/session.js";
import { Dialog, dialog } from "../ui/dialog.js";
import { Icon } from "../ui/icon.js";
import { lazy } from "../ui/lazy.js";
import { Menu, MenuItem } from "../ui/menu.js";

/** @import {Draft} from "../store/draft.js" */

const MOST_MEMBERS = 8;
const PanelForm = lazy(async () => (await import("../roster/panel-form.js")).PanelForm);

/** @param {string[]} seated */
function savePanel(seated) {
  dialog.value = html`<${Dialog} title=${gettext("Experts and panels")} wide>
    <${PanelForm} seated=${seated} onClose=${() => (dialog.value = null)} />
  <//>`;
}

/** Who takes part: a saved panel, any experts, or whoever the moderator or the lead chooses.
 * @param {{draft: Draft, isBoard: boolean}} props */
export function SeatPicker({ draft, isBoard }) {
  const known = experts.value.map(({ slug }) => slug);
  const seated = draft.options.value.experts.filter((slug) => known.includes(slug));
  const panel = panels.value.find(({ experts }) => String(experts) === String(seated));
  const who = seated.length
    ? (panel?.name ?? formatExperts(seated.length))
    : gettext("Experts: auto");

  return html`
    <${Menu} class="button quiet seat-picker"
      face=${html`<${Icon} of=${Users} /><span>${who}</span><${Icon} of=${ChevronDown} />`}>
      <${MenuItem} icon=${Sparkles} pressed=${!seated.length}
        onClick=${() => draft.choose({ experts: [] })}>
        ${isBoard ? gettext("Let the moderator choose") : gettext("Let the lead choose")}
      <//>
      ${panels.value.map(
        ({ id, name, experts, rounds }) => html`
          <${MenuItem} icon=${Users} pressed=${id === panel?.id}
            onClick=${() => draft.choose({ experts, rounds })}>
            ${name}
            <small>
              ${formatExperts(experts.length)}${isBoard && ` · ${formatRounds(rounds)}`}
            </small>
          <//>
        `,
      )}
      ${seated.length && !panel
        ? html`<${MenuItem} icon=${Pencil} onClick=${() => savePanel(seated)}>
            ${gettext("Save as a panel…")}
          <//>`
        : html`<${MenuItem} icon=${Pencil} onClick=${() => go("/experts")}>
            ${gettext("Edit experts and panels…")}
          <//>`}
      <hr />
      <${ExpertChoices} chosen=${seated} most=${isBoard ? undefined : MOST_MEMBERS}
        onChange=${(/** @type {string[]} */ experts) => draft.choose({ experts })} />
    <//>
  `;
}
