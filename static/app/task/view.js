/** A task run: its plan, each task, the verification and the result. */

import { useId } from "preact/hooks";
import { html } from "../html.js";
import { gettext, interpolate } from "../i18n.js";
import { isActive, openApprovals } from "../reducer.js";
import { Note } from "../run/notices.js";
import { Graph, reveal } from "../team/graph.js";
import { GroupHeader } from "../ui/group-header.js";
import { TaskCard } from "./card.js";
import { Checks, Report } from "./checks.js";
import { TaskEditor } from "./editor.js";
import { Requirements } from "./requirements.js";
import { Acceptance, Result } from "./result.js";
import { BADGES, badgeOfTask, hasEnded } from "./words.js";

/** @import {Run} from "../state.js" */
/** @import {Chat} from "../store/chat.js" */
/** @import {Assignment} from "./reducer.js" */

const STATES = {
  idle: gettext("Starting…"),
  planning: gettext("Planning…"),
  awaiting_approval: gettext("Waiting for you"),
  executing: gettext("Working…"),
  verifying: gettext("Verifying…"),
  answering: gettext("Answering…"),
  completed: gettext("Completed"),
  failed: gettext("Failed"),
};
const DEGRADED = gettext("Some of the model's planning was unusable, so the plan may fall short.");
const CACHED = gettext("This plan was made for the same request within the last hour.");

/** @param {{chat: Chat, run: Run, work: Assignment}} props */
export function TaskView({ chat, run, work }) {
  const id = useId();
  const { plan, project, steps, checks, verifications } = work;
  const asked = (/** @type {string} */ about) =>
    openApprovals(run).find(({ reason }) => reason === about);
  const [proposal, acceptance, tasks] = [asked("plan"), asked("result"), plan?.tasks ?? []];
  const round = [...checks.keys()].findLast((path) => path.startsWith("checks-"));
  const nodes = tasks.map((task) => ({
    ...task,
    member: null,
    status: badgeOfTask(run, steps.get(task.id)),
  }));

  return html`
    <div class="work assignment column stack" data-outcome=${run.outcome}>
      <${GroupHeader} title=${gettext("Task")} stage=${stageOf(run, work)} experts=${[]} />
      ${isActive(run) && project?.notes.map((text) => html`<${Note} warning text=${text} />`)}
      ${plan?.degraded && html`<${Note} warning text=${DEGRADED} />`}
      ${plan?.cached && html`<${Note} text=${CACHED} />`}
      ${plan && proposal
        ? html`<${TaskEditor} key=${proposal.approval_id} run=${run} plan=${plan}
            approval=${proposal} />`
        : plan &&
          html`
            <progress aria-label=${gettext("Tasks that have ended")} max=${tasks.length}
              value=${tasks.filter((task) => hasEnded(steps.get(task.id))).length} />
            <${Requirements} plan=${plan} tasks=${tasks} />
            <${Graph} nodes=${nodes}
              onPick=${(/** @type {string} */ it) => reveal(`${id}-${it}`)} />
            <${Checks} run=${run} checks=${checks.get("install")} />
            ${tasks.map(
              (task) => html`<${TaskCard} key=${task.id} id="${id}-${task.id}" chat=${chat}
                run=${run} work=${work} task=${task} />`,
            )}
            ${round &&
            html`<${Report} run=${run} checks=${checks.get(round)}
              verification=${verifications.get(round)} />`}
            <${Result} run=${run} work=${work} />
          `}
      ${acceptance &&
      html`<${Acceptance} key=${acceptance.approval_id} run=${run} approval=${acceptance} />`}
    </div>
  `;
}

/** @param {Run} run @param {Assignment} work */
function stageOf(run, { stage, project }) {
  if (run.status === "paused") return gettext("Paused");
  if (run.status === "cancelled") return gettext("Stopped");
  const state =
    run.outcome === "unverified" || run.outcome === "incomplete"
      ? BADGES[run.outcome].label
      : STATES[run.status === "failed" ? "failed" : (stage?.state ?? "idle")];
  if (!stage?.iteration || !project) return state;
  const counts = { state, number: stage.iteration, most: project.iterations };
  return interpolate(gettext("%(state)s · iteration %(number)s of %(most)s"), counts);
}
