import { FileText, MessageSquare, Network, Plus } from "icons";
import { handTo } from "../chat/hand-over.js";
import { html } from "../html.js";
import { gettext } from "../i18n.js";
import { Icon } from "../ui/icon.js";
import { Menu, MenuItem } from "../ui/menu.js";
import { showMinutes } from "./minutes.js";

/** @import {Board, Run} from "../state.js" */
/** @import {Chat} from "../store/chat.js" */

/** @param {{chat: Chat, run: Run, board: Board}} props */
export function FollowUps({ chat: { draft }, run, board }) {
  function anotherRound() {
    draft.choose({ continues: run.id });
    handTo(draft, "board", gettext("Please hold another round."));
  }
  function toTeam() {
    const actions = board.conclusion?.actions.map((action) => `\n- ${action}`).join("");
    handTo(draft, "team", gettext("Prepare the board's next actions:") + actions);
  }
  return html`
    <div class="follow-ups">
      <button class="button" onClick=${() => showMinutes(run.id)}>
        <${Icon} of=${FileText} />${gettext("Minutes")}
      </button>
      ${board.options &&
      html`<button class="button" onClick=${anotherRound}>
        <${Icon} of=${Plus} />${gettext("Another round")}
      </button>`}
      <${Menu} class="button"
        face=${html`<${Icon} of=${MessageSquare} />${gettext("Ask an expert")}`}>
        ${board.experts.map(
          ({ slug, name }) => html`<${MenuItem} icon=${MessageSquare}
            onClick=${() => handTo(draft, slug)}>${name}<//>`,
        )}
      <//>
      ${Boolean(board.conclusion?.actions.length) &&
      html`<button class="button" onClick=${toTeam}>
        <${Icon} of=${Network} />${gettext("Hand it to a team")}
      </button>`}
    </div>
  `;
}
