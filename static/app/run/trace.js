import { Sparkles, Wrench } from "icons";
import { formatCost, formatDuration, formatNumber } from "../format.js";
import { html } from "../html.js";
import { gettext, interpolate } from "../i18n.js";
import { Dialog, dialog } from "../ui/dialog.js";
import { Fetched } from "../ui/fetched.js";
import { Icon } from "../ui/icon.js";

/** @import {Trace, TraceStep, Usage} from "../types.js" */

const STATUSES = new Map([
  ["running", gettext("Running")],
  ["failed", gettext("Failed")],
  ["cancelled", gettext("Stopped")],
  ["interrupted", gettext("Interrupted")],
]);

/** @param {string} runId */
export function showTrace(runId) {
  dialog.value = html`
    <${Dialog} title=${gettext("Trace")} wide>
      <${Fetched} url="/api/runs/${runId}/trace" draw=${drawTrace} />
    <//>
  `;
}

/** @param {TraceStep} step */
const startOf = (step) => Date.parse(step.started_at);

/** @param {Usage} usage @param {number} count */
const tokens = (usage, count) => `${usage.estimated ? "≈ " : ""}${formatNumber(count)}`;

/** @param {Trace} trace */
function drawTrace({ steps, usage }) {
  if (!steps.length) return html`<p class="muted">${gettext("This run made no calls.")}</p>`;
  const start = Math.min(...steps.map(startOf));
  const span = Math.max(1, ...steps.map((step) => startOf(step) + (step.duration_ms ?? 0) - start));
  const totals = [
    [gettext("Time"), formatDuration(span)],
    [gettext("Input tokens"), tokens(usage, usage.prompt_tokens)],
    [gettext("Output tokens"), tokens(usage, usage.completion_tokens)],
    [gettext("Cached tokens"), formatNumber(usage.cached_tokens)],
    [gettext("Cost"), usage.cost === null ? gettext("Unknown") : formatCost(usage.cost)],
  ];
  const columns = [gettext("Step"), gettext("Timeline"), gettext("Time"), gettext("Tokens")];
  return html`
    <dl class="totals">
      ${totals.map(([name, value]) => html`<div><dt>${name}</dt><dd>${value}</dd></div>`)}
    </dl>
    <table class="trace">
      <thead><tr>${columns.map((name) => html`<th scope="col">${name}</th>`)}</tr></thead>
      <tbody>
        ${steps.map((step) => html`<${Row} step=${step} start=${start} span=${span} />`)}
      </tbody>
    </table>
  `;
}

/** @param {{step: TraceStep, start: number, span: number}} props */
function Row({ step, start, span }) {
  const { kind, name, path, attempt, status, duration_ms, usage } = step;
  const share = (/** @type {number} */ ms) => `${(100 * ms) / span}%`;
  const details = [
    path,
    attempt > 1 && interpolate(gettext("attempt %(attempt)s"), { attempt }),
    status !== "ok" && (STATUSES.get(status) ?? `${gettext("Failed")} (${status})`),
  ];
  return html`
    <tr data-kind=${kind} data-ok=${String(status === "ok")}>
      <th scope="row">
        <${Icon} of=${kind === "model" ? Sparkles : Wrench} />${name}
        <small>${details.filter(Boolean).join(" · ")}</small>
      </th>
      <td>
        <i style=${{ marginLeft: share(startOf(step) - start), width: share(duration_ms ?? 0) }} />
      </td>
      <td>${duration_ms === null ? "–" : formatDuration(duration_ms)}</td>
      <td>
        ${usage ? tokens(usage, usage.total_tokens) : "–"}
        ${usage?.cost ? html`<small>${formatCost(usage.cost)}</small>` : null}
      </td>
    </tr>
  `;
}
