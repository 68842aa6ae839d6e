/** From one way of working to the next. Each only prepares a message, so that its words and its
 * cost can be seen before it is sent. */

import { Network, Users } from "icons";
import { focusComposer } from "../composer/focus.js";
import { html } from "../html.js";
import { gettext } from "../i18n.js";
import { MENTION } from "../store/options.js";
import { Icon } from "../ui/icon.js";

/** @import {Draft} from "../store/draft.js" */

/** The suggestion gives way to what a person has typed, and is selected, so typing replaces it.
 * @param {Draft} draft @param {string} name @param {string} [suggestion] */
export function handTo(draft, name, suggestion = "") {
  const typed = draft.text.value.replace(MENTION, "");
  const isOwn = typed.trim() && typed !== draft.suggested;
  const mention = `@${name} `;
  draft.suggested = suggestion;
  draft.set({ text: mention + (isOwn ? typed : suggestion) });
  focusComposer(isOwn ? undefined : mention.length);
}

/** Follows an agent's latest answer. @param {{draft: Draft}} props */
export function HandOver({ draft }) {
  function toBoard() {
    draft.choose({ continues: null });
    handTo(draft, "board", gettext("Given what you found, what should we do?"));
  }
  const toTeam = () => handTo(draft, "team", gettext("Turn what you found into a plan of action."));
  return html`<div class="follow-ups">
    <button class="button" onClick=${toBoard}>
      <${Icon} of=${Users} />${gettext("Take it to the board")}
    </button>
    <button class="button" onClick=${toTeam}>
      <${Icon} of=${Network} />${gettext("Hand it to a team")}
    </button>
  </div>`;
}
