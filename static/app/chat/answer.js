import { computed } from "@preact/signals";
import { ListTree, RefreshCw } from "icons";
import { useContext, useMemo } from "preact/hooks";
import { focusComposer } from "../composer/focus.js";
import { html } from "../html.js";
import { gettext } from "../i18n.js";
import { Markdown } from "../markdown/markdown.js";
import { SaveAsPipeline } from "../pipelines/entry.js";
import { answerOf, isActive, openApprovals } from "../reducer.js";
import { ApprovalCard } from "../run/approval.js";
import { Activity, Note, Notices } from "../run/notices.js";
import { Steps } from "../run/steps.js";
import { showTrace } from "../run/trace.js";
import { regenerate } from "../store/turns.js";
import { RunTables } from "../tables/entry.js";
import { Avatar } from "../ui/avatar.js";
import { CopyButton } from "../ui/copy-button.js";
import { IconButton } from "../ui/icon.js";
import { lazy } from "../ui/lazy.js";
import { Findings } from "../web/citations.js";
import { citedIn, gather, withSources } from "../web/sources.js";
import { Branches } from "./branches.js";
import { Failure } from "./failure.js";
import { Feedback } from "./feedback.js";
import { HandOver } from "./hand-over.js";

/** @import {Run} from "../state.js" */
/** @import {Chat, Message} from "../store/chat.js" */

const Board = lazy(async () => (await import("../board/board.js")).Board);
const Report = lazy(async () => (await import("../diagnosis/report.js")).Report);
const TaskView = lazy(async () => (await import("../task/view.js")).TaskView);
const Work = lazy(async () => (await import("../team/work.js")).Work);
const SourceList = lazy(async () => (await import("../web/source-list.js")).SourceList);

/** @param {{chat: Chat, message: Message, isLast: boolean}} props */
export function Answer({ chat, message, isLast }) {
  const run = message.run?.value;
  const findings = useMemo(() => computed(() => foundBy(chat, message.id)), [chat, message.id]);
  return html`
    <article class=${isLast ? "message assistant last" : "message assistant"}
      aria-label=${gettext("Reply")} data-status=${run?.status} data-run=${run?.id}>
      <${Findings.Provider} value=${findings}>
        ${run
          ? html`<${RunView} chat=${chat} message=${message} run=${run} isLast=${isLast} />`
          : html`<${Imported} chat=${chat} message=${message} />`}
      <//>
    </article>
  `;
}

/** An answer that no run here gave. @param {{chat: Chat, message: Message}} props */
function Imported({ chat, message }) {
  const { content } = message;
  return html`<div class="column stack">
    ${content
      ? html`<${Markdown} text=${content} />`
      : html`<${Note} text=${gettext("The imported file has no text for this answer.")} />`}
    <div class="actions">
      <${Branches} chat=${chat} message=${message} />
      ${content && html`<${CopyButton} text=${content} />`}
      <${IconButton} icon=${RefreshCw} label=${gettext("Regenerate")} disabled=${chat.busy.value}
        onClick=${() => regenerate(chat, message)} />
    </div>
  </div>`;
}

/** A number that the model made up stays so, even once a later turn has a source of that number.
 * @param {Chat} chat @param {string} id */
function foundBy(chat, id) {
  const messages = chat.messages.value;
  const soFar = messages.slice(0, messages.findIndex((message) => message.id === id) + 1);
  return gather(
    soFar.map(({ role, content, run }) => ({
      content: role === "user" ? content : "",
      run: run?.value,
    })),
  );
}

/** @param {{chat: Chat, message: Message, run: Run, isLast: boolean}} props */
function RunView({ chat, message, run, isLast }) {
  // The board's questions, and a plan or a result to confirm, are drawn where they belong.
  const elsewhere =
    run.mode === "board" ? ["question"] : run.work || run.task ? ["plan", "result"] : [];
  const approvals = openApprovals(run).filter(({ reason }) => !elsewhere.includes(reason));
  return html`
    ${run.mode === "board" && html`<${Board} chat=${chat} run=${run} />`}
    ${run.task && html`<${TaskView} chat=${chat} run=${run} work=${run.task} />`}
    ${run.work && html`<${Work} chat=${chat} run=${run} work=${run.work} />`}
    <div class="column stack">
      ${run.asked &&
      html`<p class="byline">
        <${Avatar} expert=${run.asked.expert} /><strong>${run.asked.expert.name}</strong>
        <small>${run.asked.expert.description}</small>
      </p>`}
      ${run.fallbacks.map(({ message }) => html`<${Note} warning text=${message} />`)}
      <${Steps} run=${run} lane=""
        final=${run.diagnosis ? "" : run.board?.conclusion ? null : run.answer} />
      ${run.diagnosis && html`<${Report} run=${run} report=${run.diagnosis} />`}
      ${approvals.map(
        (it) => html`<${ApprovalCard} key=${it.approval_id} runId=${run.id} approval=${it} />`,
      )}
      ${run.tables.length > 0 && html`<${RunTables} run=${run} />`}
      <${Notices} run=${run} />
      ${isActive(run)
        ? html`<${Activity} run=${run} />`
        : html`<${Ending} chat=${chat} message=${message} run=${run} />`}
      ${isLast && hasFindings(run) && html`<${HandOver} draft=${chat.draft} />`}
      ${run.unread.map((text) => html`<${Unread} chat=${chat} text=${text} />`)}
    </div>
  `;
}

/** Small talk has none, and a board, a team or a task has ways on of its own. @param {Run} run */
const hasFindings = (run) =>
  run.outcome === "success" && !["chat", "board", "team", "task"].includes(run.mode);

/** @param {{chat: Chat, text: string}} props */
function Unread({ chat, text }) {
  function reuse() {
    chat.draft.putBack({ text, files: [] });
    focusComposer();
  }
  return html`
    <p class="bubble interjection">${text}</p>
    <div class="activity interjection">
      <${Note} text=${gettext("The reply ended before it could read this.")} />
      <button class="button" onClick=${reuse}>${gettext("Use as next message")}</button>
    </div>
  `;
}

/** @param {{chat: Chat, message: Message, run: Run}} props */
function Ending({ chat, message, run }) {
  const text = answerOf(run);
  const found = useContext(Findings).value;
  const cited = citedIn(found, text);
  const again = {
    disabled: chat.busy.value,
    onClick() {
      focusComposer();
      regenerate(chat, message);
    },
  };
  return html`
    ${found.sources.size > 0 && html`<${SourceList} run=${run} cited=${cited} />`}
    ${run.status === "failed" && html`<${Failure} run=${run} ...${again} />`}
    <div class="actions">
      <${Branches} chat=${chat} message=${message} />
      ${text && html`<${CopyButton} text=${withSources(text, cited)} />`}
      <${IconButton} icon=${RefreshCw} label=${gettext("Regenerate")} ...${again} />
      <${Feedback} message=${message} />
      <${SaveAsPipeline} run=${run} />
      <${IconButton} icon=${ListTree} label=${gettext("Trace")}
        onClick=${() => showTrace(run.id)} />
      <small>${run.asked?.model ?? message.model}</small>
    </div>
  `;
}
