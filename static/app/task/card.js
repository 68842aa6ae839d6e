import { Play } from "icons";
import { request } from "../api.js";
import { html } from "../html.js";
import { gettext, interpolate } from "../i18n.js";
import { isActive } from "../reducer.js";
import { Note } from "../run/notices.js";
import { latestOf, Steps } from "../run/steps.js";
import { showFailure } from "../store/session.js";
import { Badge } from "../ui/badge.js";
import { Fold } from "../ui/card.js";
import { Icon } from "../ui/icon.js";
import { Checks } from "./checks.js";
import { Diff } from "./diff.js";
import { isFix } from "./reducer.js";
import { badgeOfTask, hasEnded, PRIORITIES, TYPES } from "./words.js";

/** @import {Run} from "../state.js" */
/** @import {Chat} from "../store/chat.js" */
/** @import {Task, TaskStep} from "../types.js" */
/** @import {Assignment} from "./reducer.js" */

/** @param {{id: string, chat: Chat, run: Run, work: Assignment, task: Task}} props */
export function TaskCard({ id, chat, run, work, task }) {
  const step = work.steps.get(task.id);
  const isBusy = isActive(run) && step && !hasEnded(step);
  const latest = isBusy && latestOf(run, `task/${task.id}/work-${step.attempt}`);
  const after = interpolate(gettext("after %(phases)s"), { phases: task.depends_on.join(", ") });
  const facts = [TYPES[task.type], PRIORITIES[task.priority], task.requirements.join(", ")];
  const summary = html`
    <span class="phase-title">
      <small>
        <b>${task.id}</b>${["", ...facts.filter(Boolean)].join(" · ")}
        ${task.depends_on[0] && ` · ${after}`}
      </small>
      <span class="task">${task.task}</span>
      ${latest && html`<small class="latest">${latest}</small>`}
    </span>
    <${Badge} ...${badgeOfTask(run, step)} />
  `;
  const url = `/api/runs/${run.id}/task`;
  const runAlone = () =>
    chat.enqueue(async () => {
      await request("POST", `${url}/run`, { task: task.id }).catch(showFailure);
      await chat.load();
    });
  return html`
    <div class="phase">
      <${Fold} class="fold" id=${id} summary=${summary}>
        <${Checks} run=${run} checks=${work.causes.get(task.id)} />
        ${step?.attempt
          ? html`<${Attempts} run=${run} work=${work} step=${step} />`
          : html`<${Note} text=${step?.error?.message ?? gettext("This task has not started.")} />`}
        ${step?.commit
          ? html`<${Diff} url="${url}/patch?task=${encodeURIComponent(task.id)}" />`
          : ["succeeded", "unchanged"].includes(step?.status ?? "") &&
            html`<${Note} text=${gettext("It changed no files.")} />`}
        ${!isActive(run) && !isFix(task.id) &&
        html`<button class="button redo" disabled=${chat.busy.value} onClick=${runAlone}>
          <${Icon} of=${Play} />
          ${step?.attempt ? gettext("Run it again") : gettext("Run this task")}
        </button>`}
      <//>
      ${step?.status === "failed" && html`<${Note} warning text=${step.error?.message} />`}
      ${step?.truncated && html`<${Note} warning text=${gettext("The agent was cut short.")} />`}
    </div>
  `;
}

/** Each go at the task, followed by its checks.
 * @param {{run: Run, work: Assignment, step: TaskStep}} props */
function Attempts({ run, work, step }) {
  const [place, count] = [`task/${step.task}`, step.reused ? 1 : step.attempt];
  return Array.from({ length: count }, (_, index) => {
    const number = index + 1;
    const isLast = number === count;
    return html`
      ${count > 1 && html`<h4>${interpolate(gettext("Attempt %(number)s"), { number })}</h4>`}
      <${Steps} run=${run} lane="${place}/work-${number}" final=${step.reused ? step.text : null}
        ended=${!isLast || hasEnded(step) || step.status === "checking"} />
      <${Checks} run=${run} checks=${work.checks.get(`${place}/checks-${number}`)} />
    `;
  });
}
