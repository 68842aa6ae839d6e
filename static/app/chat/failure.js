import { RefreshCw } from "icons";
import { html } from "../html.js";
import { gettext } from "../i18n.js";
import { boot } from "../store/session.js";
import { confirm } from "../ui/dialog.js";
import { Icon } from "../ui/icon.js";

/** @import {Run} from "../state.js" */

const SET_UP_WRONG = ["provider_auth", "model_not_found"];

/** Why a run failed, and what can be done.
 * @param {{run: Run, disabled: boolean, onClick: () => void}} props `onClick` runs it again. */
export function Failure({ run, disabled, onClick }) {
  // "Retry" sounds like going on, but it is a new run, which knows nothing of this one's calls.
  const usedTools = Object.values(run.lanes).flat().some((step) => step?.kind === "call");
  const askFirst = () =>
    confirm({
      title: gettext("Start again from the beginning?"),
      text: gettext(
        "This run has already used tools. What they did stays, and a new run may do it again.",
      ),
      verb: gettext("Start again"),
      action: onClick,
    });
  return html`<div class="failure">
    <p>${run.error?.message ?? gettext("Something went wrong.")}</p>
    ${boot.is_admin && SET_UP_WRONG.includes(run.error?.code ?? "") &&
    html`<a class="button" href="/setup">${gettext("Models")}</a>`}
    <button class="button" disabled=${disabled} onClick=${usedTools ? askFirst : onClick}>
      <${Icon} of=${RefreshCw} />${gettext("Retry")}
    </button>
  </div>`;
}
