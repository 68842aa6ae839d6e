import { Ban, Brain, Check, CircleX, Clock, LoaderCircle, Wrench } from "icons";
import { DrawReference } from "../documents/links.js";
import { drawReference, Made } from "../documents/made.js";
import { html } from "../html.js";
import { gettext } from "../i18n.js";
import { Markdown } from "../markdown/markdown.js";
import { isActive } from "../reducer.js";
import { Badge } from "../ui/badge.js";
import { Card } from "../ui/card.js";
import { Arguments, summarise, Verbatim } from "./arguments.js";
import { actionOf } from "./tools.js";

/** @import {IconNode} from "icons" */
/** @import {Call, Run, Turn} from "../state.js" */

const PREVIEW_LENGTH = 120;

/**
 * What one speaker thought, called and said. `final` is their finished text, once there is one:
 * it takes the place of the reply that was streaming.
 * @param {{run: Run, lane: string, final?: string | null, ended?: boolean}} props
 */
export function Steps({ run, lane, final = null, ended = final !== null }) {
  const steps = run.lanes[lane] ?? [];
  const last = steps.at(-1);
  const isLive = isActive(run) && !ended;
  const drawn = steps.map((step, index) => {
    if (step.kind === "call") {
      return html`<${CallCard} key=${step.path} run=${run} call=${step} answer=${final ?? ""} />`;
    }
    if (step.kind === "intervention") {
      return html`<p key=${index} class="bubble interjection">${step.text}</p>`;
    }
    const text = step === last ? (final ?? step.text) : step.text;
    return html`<${TurnView} key=${step.path} turn=${step} text=${text}
      isLive=${isLive && step === last} />`;
  });
  return html`<${DrawReference} value=${drawReference.bind(null, run)}>
    ${drawn}${final && last?.kind !== "turn" && html`<${Markdown} text=${final} />`}
  <//>`;
}

/** @param {{turn: Turn, text: string, isLive: boolean}} props */
function TurnView({ turn: { thinking }, text, isLive }) {
  const isThinking = isLive && !text;
  return html`
    ${thinking &&
    html`<${Card} kind="thinking" icon=${Brain}
      title=${isThinking ? gettext("Thinking…") : gettext("Thought process")}
      preview=${isThinking ? thinking.trimEnd().split("\n").at(-1)?.slice(0, PREVIEW_LENGTH) : ""}>
      <${Markdown} text=${thinking} streaming=${isThinking} />
    <//>`}
    ${text.trim() && html`<${Markdown} text=${text} streaming=${isLive} />`}
  `;
}

/** @param {{run: Run, call: Call, answer: string}} props */
function CallCard({ run, call, answer }) {
  const files = call.result?.files;
  const [state, icon, label] = stateOf(run, call);
  const badge = html`<${Badge} state=${state} icon=${icon} label=${label} />`;
  return html`
    <${Card} kind="call" icon=${Wrench} title=${actionOf(call.name)} badge=${badge}
      preview=${summarise(call.arguments).slice(0, PREVIEW_LENGTH)}>
      <small><code>${call.name}</code></small>
      <${Arguments} value=${call.arguments} />
      ${call.result &&
      html`<dl class="arguments result">
        <dt>${gettext("Result")}</dt>
        <dd><${Verbatim} text=${call.result.content} /></dd>
      </dl>`}
    <//>
    ${files && html`<${Made} run=${run} paths=${files} answer=${answer} />`}
  `;
}

/** @param {Run} run @param {Call} call @returns {[string, IconNode, string]} */
function stateOf(run, { path, result, violation }) {
  if (violation) return ["denied", Ban, gettext("Wrong stage")];
  const approved = run.approvals.findLast((approval) => approval.path === path)?.approved;
  if (approved === false) return ["denied", Ban, gettext("Denied")];
  if (result?.ok) return ["done", Check, gettext("Done")];
  if (result || !isActive(run)) return ["failed", CircleX, gettext("Failed")];
  if (approved === null) return ["waiting", Clock, gettext("Waiting")];
  return ["running", LoaderCircle, gettext("Running")];
}

/** The last thing that a speaker said or called, as one line.
 * @param {Run} run @param {string} lane */
export function latestOf(run, lane) {
  const step = run.lanes[lane]?.at(-1);
  if (step?.kind === "call") {
    return `${actionOf(step.name)} ${summarise(step.arguments)}`.slice(0, PREVIEW_LENGTH);
  }
  const line = step?.text.trimEnd().split("\n").at(-1) ?? "";
  return line.replace(/[*#`|]/g, "").slice(0, PREVIEW_LENGTH);
}
