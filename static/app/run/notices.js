import { Ban, Info, Pause, Play, TriangleAlert } from "icons";
import { useState } from "preact/hooks";
import { html } from "../html.js";
import { gettext, interpolate } from "../i18n.js";
import { openApprovals } from "../reducer.js";
import { showFailure } from "../store/session.js";
import { control } from "../store/turns.js";
import { Icon } from "../ui/icon.js";
import { showUsage } from "../usage/show.js";

/** @import {IconNode} from "icons" */
/** @import {Notice, Run} from "../state.js" */
/** @import {Outcome} from "../types.js" */

/** @type {Record<Exclude<Notice["code"], "limit">, string>} */
const NOTICES = {
  retrying: gettext("The model did not answer properly, so it was asked again."),
  fallback_model: gettext("The chosen model failed, so %(detail)s took over."),
  restored: gettext(
    "The server was restored from a backup made during this run. What the run did after that is not on record, and going on may do it again.",
  ),
  recovered: gettext("The server was interrupted. This went on from its last finished step."),
  loop_detected: gettext("The agent kept repeating itself, so it was told to wrap up."),
  steps_exhausted: gettext("The agent used all its steps, so it was told to wrap up."),
  wary: gettext(
    "The agent has read private data of yours, so it asks before a step that could pass it on.",
  ),
  no_vision: gettext("%(detail)s could not see the images. Choose a model with vision for them."),
  unreadable_image: gettext("The model was not shown %(detail)s: damaged, too large or no image."),
  compress: gettext("Earlier messages were shortened or left out to fit the model's context."),
};

/** @type {Partial<Record<Outcome, string>>} */
const SHORTFALLS = {
  timeout: gettext("Steps or time ran out. This answer may be incomplete."),
  truncated: gettext("The answer was cut off at the model's length limit."),
  budget: gettext("The token budget ran out. This answer may be incomplete."),
  empty_fallback: gettext("The model gave no answer. Try again, or choose another model."),
};

/** @param {{icon?: IconNode, warning?: boolean, text: string}} props */
export function Note({ warning = false, icon = warning ? TriangleAlert : Info, text }) {
  return html`<p class=${warning ? "note warning" : "note"}><${Icon} of=${icon} />${text}</p>`;
}

/** Everything that went other than planned. @param {{run: Run}} props */
export function Notices({ run }) {
  const limited = run.outcome === "budget" && run.notices.some(({ code }) => code === "limit");
  const shortfall = run.outcome && !limited && SHORTFALLS[run.outcome];
  // Once a run has failed, its error says all there is to say about the retries.
  const notices = run.notices.filter(({ code }) => code !== "retrying" || run.status !== "failed");
  return html`
    ${notices.map(({ code, detail }) =>
      code === "limit"
        ? html`<${LimitReached} text=${detail === run.answer ? "" : detail} />`
        : html`<${Note} text=${interpolate(NOTICES[code], { detail })} />`,
    )}
    ${shortfall && html`<${Note} warning text=${shortfall} />`}
    ${run.status === "cancelled" && html`<${Note} icon=${Ban} text=${gettext("Stopped")} />`}
  `;
}

/** @param {{text: string}} props It is empty where the answer says the same. */
function LimitReached({ text }) {
  return html`${text && html`<${Note} warning text=${text} />`}
    <div class="activity">
      <button class="button" onClick=${showUsage}>${gettext("See your usage")}</button>
    </div>`;
}

export function Working() {
  return html`<span class="working" role="img" aria-label=${gettext("Working")}>
    <i /><i /><i />
  </span>`;
}

/** The last line of a run that has not ended. @param {{run: Run}} props */
export function Activity({ run }) {
  if (openApprovals(run).length) return null;
  if (run.status === "paused") {
    return html`<div class="activity">
      <${Note} icon=${Pause} text=${gettext("Paused")} />
      <button class="button" onClick=${() => control(run.id, "resume").catch(showFailure)}>
        <${Icon} of=${Play} />${gettext("Resume")}
      </button>
    </div>`;
  }
  const hasSteps =
    run.board || run.work || run.task || run.lanes[""]?.some(({ kind }) => kind === "call");
  return html`<div class="activity">
    <${Working} />${hasSteps && html`<${PauseButton} runId=${run.id} />`}
  </div>`;
}

/** @param {{runId: string}} props */
function PauseButton({ runId }) {
  const [asked, setAsked] = useState(false);
  const pause = () => control(runId, "pause").then(() => setAsked(true), showFailure);
  return asked
    ? html`<${Note} icon=${Pause} text=${gettext("Pausing after this step…")} />`
    : html`<button class="button quiet" onClick=${pause}>
        <${Icon} of=${Pause} />${gettext("Pause")}
      </button>`;
}
