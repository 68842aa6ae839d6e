import { FilePen, Network, Table2, Users } from "icons";
import { focusComposer } from "../composer/focus.js";
import { html } from "../html.js";
import { gettext } from "../i18n.js";
import { Icon } from "../ui/icon.js";
import { Logo } from "../ui/logo.js";

/** @import {Chat} from "../store/chat.js" */

const STARTERS = [
  {
    icon: Table2,
    title: gettext("Ask about a spreadsheet"),
    hint: gettext("Each sheet becomes a table to question"),
    text: gettext("What changed in these figures, and what stands out?"),
    needsFile: true,
  },
  {
    icon: Users,
    title: gettext("Convene the board"),
    hint: gettext("Experts weigh a decision from every side"),
    text: `@board ${gettext("Should we raise our prices by 15% this year?")}`,
  },
  {
    icon: Network,
    title: gettext("Hand it to a team"),
    hint: gettext("Experts split the work and review it"),
    text: `@team ${gettext("Plan the launch of a paid tier: pricing, messaging and risks.")}`,
  },
  {
    icon: FilePen,
    title: gettext("Draft a document"),
    hint: gettext("It is saved as a file you can download"),
    text: gettext("Write a one-page launch checklist and save it as checklist.md"),
  },
];

export function Greeting() {
  return html`
    <div class="greeting">
      <${Logo} />
      <h2>${gettext("What shall we think through?")}</h2>
    </div>
  `;
}

/** @param {{chat: Chat}} props */
export function Starters({ chat }) {
  /** @param {string} text */
  function suggest(text, needsFile = false) {
    chat.draft.set({ text });
    focusComposer();
    if (needsFile && !chat.draft.files.value.length) document.getElementById("attach")?.click();
  }
  // A suggestion must not replace what a person has typed.
  const typed = chat.draft.text.value;
  const isOffered = !typed || STARTERS.some(({ text }) => text === typed);
  return html`
    <div class="starters column" inert=${!isOffered}>
      ${STARTERS.map(
        ({ icon, title, hint, text, needsFile }) => html`
          <button onClick=${() => suggest(text, needsFile)}>
            <${Icon} of=${icon} /><strong>${title}</strong><span>${hint}</span>
          </button>
        `,
      )}
    </div>
  `;
}
