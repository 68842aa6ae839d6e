/** The user's pipelines: a list, or whichever is open. */

import { Clock, Network, Plus } from "icons";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { request } from "../api.js";
import { html } from "../html.js";
import { gettext } from "../i18n.js";
import { Fetched } from "../ui/fetched.js";
import { useAttempt } from "../ui/form.js";
import { Icon } from "../ui/icon.js";
import { Pipeline } from "./pipeline.js";
import { nextRun } from "./schedule.js";

/** @import {Page, PipelineDetail, PipelineSummary} from "../types.js" */
/** @typedef {{pipeline: PipelineDetail | null, tab: "run" | "edit"}} Opened */

/** @param {{made?: PipelineDetail}} props */
export function Pipelines({ made }) {
  const [opened, open] = useState(
    /** @type {Opened | null} */ (made ? { pipeline: made, tab: "edit" } : null),
  );
  const isBack = useRef(false);
  isBack.current ||= opened !== null;
  return opened
    ? html`<${Pipeline} ...${opened} onClose=${() => open(null)} />`
    : html`<${List} open=${open} isBack=${isBack.current} />`;
}

/** @param {{open: (opened: Opened) => void, isBack: boolean}} props */
function List({ open, isBack }) {
  const { attempt, problem } = useAttempt();
  const adder = useRef(/** @type {HTMLElement | null} */ (null));
  // The button that led back here is gone.
  useLayoutEffect(() => (isBack ? adder.current?.focus() : undefined), []);

  /** @param {PipelineSummary} pipeline */
  function drawOne(pipeline) {
    const url = `/api/pipelines/${pipeline.id}`;
    const show = async () => open({ pipeline: await request("GET", url), tab: "run" });
    return html`<li key=${pipeline.id}>
      <button class="menu-item" onClick=${() => attempt(show)}>
        <span class="face"><${Icon} of=${pipeline.schedule ? Clock : Network} /></span>
        <span>${pipeline.name}<small>${nextRun(pipeline) || pipeline.description}</small></span>
        ${pipeline.skipped && html`<b class="tag">${gettext("Skipped")}</b>`}
      </button>
    </li>`;
  }

  /** @param {Page<PipelineSummary>} page */
  const drawAll = ({ results }) =>
    results.length
      ? html`<ul>${results.map(drawOne)}</ul>`
      : html`<p class="muted">
          ${gettext("There are none yet. Write one, or save the plan of a team or a task.")}
        </p>`;

  return html`<div class="roster pipelines">
    <div class="roster-heading">
      <p class="muted">${gettext("Steps that you run again, by hand or on a schedule.")}</p>
      <button class="button" ref=${adder} onClick=${() => open({ pipeline: null, tab: "edit" })}>
        <${Icon} of=${Plus} />${gettext("New pipeline")}
      </button>
    </div>
    ${problem}
    <${Fetched} url="/api/pipelines?limit=1000" draw=${drawAll} />
  </div>`;
}
