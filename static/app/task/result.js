import { Clock, Download, FilePen, ShieldCheck } from "icons";
import { useId } from "preact/hooks";
import { focusComposer } from "../composer/focus.js";
import { html } from "../html.js";
import { gettext } from "../i18n.js";
import { Note } from "../run/notices.js";
import { answerApproval } from "../store/turns.js";
import { Card } from "../ui/card.js";
import { Dialog, dialog } from "../ui/dialog.js";
import { Fetched } from "../ui/fetched.js";
import { Field, useAttempt, useKept } from "../ui/form.js";
import { Icon } from "../ui/icon.js";
import { Diff } from "./diff.js";

/** @import {Approval, Run} from "../state.js" */
/** @import {Page} from "../types.js" */
/** @import {Assignment} from "./reducer.js" */
/** @typedef {{seq: number, at: string, task: string, text: string}} Action */

const DOWNLOADS = [
  ["patch", gettext("Patch"), gettext("In your project's folder, run: git apply changes.patch")],
  ["zip", gettext("Zip"), gettext("The whole project, with the changes")],
];
const UNCHECKED = gettext("Not all of this work could be checked.");

/** The work so far. @param {{run: Run, work: Assignment}} props */
export function Result({ run, work }) {
  const url = `/api/runs/${run.id}/task`;
  const changing = [...work.steps.values()].filter(({ commit }) => commit);
  const paths = new Set(changing.flatMap(({ files }) => files.map(({ path }) => path)));
  const showHistory = () =>
    (dialog.value = html`<${Dialog} wide title=${gettext("History")}>
      <${History} url="${url}/history?limit=1000" />
    <//>`);
  return html`
    ${changing.length > 0 &&
    html`<${Card} kind="changes" icon=${FilePen} title=${gettext("All changes")}
      preview=${[...paths].slice(0, 20).join(", ")}>
      <${Diff} key=${changing.length} url="${url}/patch" />
    <//>`}
    <div class="task-result">
      ${changing.length > 0 &&
      DOWNLOADS.map(
        ([route, label, hint]) => html`<a class="button" href="${url}/${route}" download=""
          title=${hint}>
          <${Icon} of=${Download} />${label}
        </a>`,
      )}
      <button class="button quiet" onClick=${showHistory}>
        <${Icon} of=${Clock} />${gettext("History")}
      </button>
    </div>
  `;
}

/** @param {{url: string}} props */
function History({ url }) {
  /** @param {Page<Action>} page */
  const draw = ({ results, next }) => html`
    <ol class="task-history" tabindex="0">
      ${results.map(
        ({ at, task, text }) => html`<li>
          <time datetime=${at}>${new Date(at).toLocaleTimeString(document.documentElement.lang)}</time>
          <span>${task && html`<b>${task}</b> `}${text}</span>
        </li>`,
      )}
    </ol>
    ${next && html`<${History} url=${next} />`}
  `;
  return html`<${Fetched} url=${url} draw=${draw} />`;
}

/** @param {{run: Run, approval: Approval}} props */
export function Acceptance({ run, approval }) {
  const [id, { approval_id }] = [useId(), approval];
  const { gaps = [], verdict } = /** @type {{gaps?: string[], verdict: string}} */ (
    approval.arguments
  );
  const doubts = verdict === "passed" ? gaps : [...gaps, UNCHECKED];
  const [note, keep, forget] = useKept(`result.${run.id}.${approval_id}`, "");
  const { attempt, busy, problem } = useAttempt();
  const decide = (/** @type {boolean} */ approve) =>
    attempt(async () => {
      await answerApproval(run.id, approval_id, approve, note);
      forget();
      focusComposer();
    });
  return html`
    <div class="request" role="group" aria-labelledby=${id}>
      <h3 id=${id}><${Icon} of=${ShieldCheck} />${gettext("Accept this result?")}</h3>
      ${doubts.map((text) => html`<${Note} warning text=${text} />`)}
      <p class="muted">${gettext("Your own files change only when you apply the patch.")}</p>
      <${Field} as="textarea" rows="1" maxlength="10000" value=${note} onValue=${keep}
        label=${gettext("What should be different? (optional)")} />
      ${problem}
      <footer>
        <button class="button" disabled=${busy} onClick=${() => decide(false)}>
          ${note.trim() ? gettext("Ask for changes") : gettext("Reject")}
        </button>
        <button class="button primary" aria-busy=${busy} onClick=${() => decide(true)}>
          ${gettext("Accept")}
        </button>
      </footer>
    </div>
  `;
}
