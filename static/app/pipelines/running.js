/** Starts a pipeline, and lists its runs. Each is a conversation, which shows its steps. */

import { Ban, Check, CircleX, Clock, LoaderCircle, Pause, Play, TriangleAlert } from "icons";
import { useMemo } from "preact/hooks";
import { randomKey, request } from "../api.js";
import { html } from "../html.js";
import { gettext } from "../i18n.js";
import { Note } from "../run/notices.js";
import { navigate } from "../store/chats.js";
import { reloadList } from "../store/list.js";
import { Badge } from "../ui/badge.js";
import { dialog } from "../ui/dialog.js";
import { Fetched } from "../ui/fetched.js";
import { onSubmit, useAttempt, useKept } from "../ui/form.js";
import { Icon } from "../ui/icon.js";
import { givenFor, Inputs } from "./inputs.js";
import { formatTime, nextRun, whySkipped } from "./schedule.js";

/** @import {Page, PastRun, PipelineDetail, RunAccepted} from "../types.js" */

const BADGES = {
  queued: { state: "pending", icon: Clock, label: gettext("Queued") },
  running: { state: "running", icon: LoaderCircle, label: gettext("Running") },
  waiting: { state: "waiting", icon: Clock, label: gettext("Waiting for you") },
  paused: { state: "pending", icon: Pause, label: gettext("Paused") },
  succeeded: { state: "done", icon: Check, label: gettext("Done") },
  incomplete: { state: "waiting", icon: TriangleAlert, label: gettext("Incomplete") },
  failed: { state: "failed", icon: CircleX, label: gettext("Failed") },
  cancelled: { state: "pending", icon: Ban, label: gettext("Stopped") },
};

/** @param {PastRun} run */
const badgeOf = ({ status, outcome }) =>
  BADGES[status === "succeeded" && outcome !== "success" ? "incomplete" : status];

/** @param {{conversation_id: string | null}} run */
function show({ conversation_id }) {
  dialog.value = null;
  navigate(conversation_id);
}

/** @param {{pipeline: PipelineDetail}} props */
export function Running({ pipeline }) {
  const [values, setValues] = useKept(`pipeline.${pipeline.id}.inputs`, {});
  const { attempt, busy, problem } = useAttempt();
  // Trying again after a lost answer starts no second run.
  const key = useMemo(randomKey, [values]);
  const url = `/api/pipelines/${pipeline.id}/runs`;

  async function start() {
    const inputs = givenFor(pipeline.inputs, values);
    /** @type {RunAccepted} */
    const run = await request("POST", url, { inputs }, { "Idempotency-Key": key });
    show(run);
    await reloadList();
  }

  return html`
    <form class="roster-form" onSubmit=${onSubmit(() => attempt(start))}>
      ${pipeline.description && html`<p class="muted">${pipeline.description}</p>`}
      <${Inputs} inputs=${pipeline.inputs} values=${values} onChange=${setValues} />
      ${problem}
      <div class="roster-heading">
        <p class="muted">${nextRun(pipeline)}</p>
        <button class="button primary" aria-disabled=${busy}>
          <${Icon} of=${Play} />${gettext("Run now")}
        </button>
      </div>
    </form>
    ${pipeline.skipped && html`<${Note} warning text=${whySkipped(pipeline)} />`}
    <h4>${gettext("Latest runs")}</h4>
    <${Fetched} url="${url}?limit=50" draw=${drawRuns} />
  `;
}

/** @param {Page<PastRun>} page */
function drawRuns({ results }) {
  if (!results.length) return html`<p class="muted">${gettext("It has not run yet.")}</p>`;
  return html`<ul class="past-runs">
    ${results.map(
      (run) => html`<li key=${run.run_id}>
        <button class="menu-item" onClick=${() => show(run)}>
          <span>${formatTime(run.created_at)}</span>
          ${run.due && html`<b class="tag">${gettext("Scheduled")}</b>`}
          <${Badge} ...${badgeOf(run)} />
        </button>
      </li>`,
    )}
  </ul>`;
}
