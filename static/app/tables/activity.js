/** The strips above a table that say what is going on in it. */

import { Info, Sparkles, X } from "icons";
import { request } from "../api.js";
import { formatNumber } from "../format.js";
import { html } from "../html.js";
import { gettext, interpolate, ngettext } from "../i18n.js";
import { useAttempt } from "../ui/form.js";
import { Icon, IconButton } from "../ui/icon.js";
import { undoRun } from "./agents/provenance.js";
import { reference } from "./formula/syntax.js";
import { showOrigin } from "./import/origin.js";
import { stop } from "./runs.js";
import { isGoing } from "./store/table.js";
import { Meter, useAnswer } from "./widgets.js";
import { counted } from "./words.js";

/** @import {ComponentChildren} from "preact" */
/** @import {IconNode} from "icons" */
/** @import {Table} from "./store/table.js" */
/** @import {FillInfo} from "./types.js" */

/** @param {{table: Table}} props */
export function Activity({ table }) {
  const pending = table.fields.value.filter((field) => field.pending);
  const notice = table.notice.value;
  const dismiss = () => (table.notice.value = null);
  const fills = table.fills.value.filter(
    (fill, place) =>
      isGoing(fill) ||
      (place === 0 && !fill.undone && !table.dismissed.value.includes(fill.run_id)),
  );
  const names = pending.map(({ name }) => name).join(", ");

  return html`
    ${pending.length > 0 &&
    html`<${Strip}>
      <${Meter} label=${interpolate(gettext("Calculating %(names)s"), { names })}
        total=${pending.length}
        done=${pending.reduce((sum, { progress }) => sum + progress, 0)} />
    <//>`}
    ${fills.map((fill) => html`<${Fill} key=${fill.run_id} table=${table} fill=${fill} />`)}
    <${LeftOut} table=${table} />
    <div role="status">
      ${notice &&
      html`<${Strip} key=${notice} icon=${Info} onDismiss=${dismiss}
        actions=${notice.undo && [[gettext("Undo"), () => notice.undo?.().then(dismiss)]]}>
        ${notice.text}
      <//>`}
    </div>
  `;
}

/** @param {{table: Table}} props */
function LeftOut({ table }) {
  const count = table.origin.value?.left_out_count;
  if (!count || table.dismissed.value.includes("origin")) return null;
  const text = ngettext(
    "%(count)s row of the file was left out.",
    "%(count)s rows of the file were left out.",
    count,
  );
  return html`<${Strip} icon=${Info} onDismiss=${() => table.dismiss("origin")}
    actions=${[[gettext("Review"), async () => showOrigin(table)]]}>${counted(text, count)}<//>`;
}

/** @param {{table: Table, fill: FillInfo}} props */
function Fill({ table, fill }) {
  const { run_id, fields, status, total, filled, failed, spared } = fill;
  const done = filled + failed + spared;
  const facts = {
    names: fields.join(", "),
    done: formatNumber(done),
    filled: formatNumber(filled),
    total: formatNumber(total),
  };
  const canEdit = table.canEdit.value;
  const failures =
    failed > 0 &&
    counted(
      ngettext("%(count)s failed, and is marked.", "%(count)s failed, and are marked.", failed),
      failed,
    );
  /** @type {(label: string, job: () => Promise<unknown>) => Action} */
  const control = (label, job) => [label, () => job().then(table.refresh)];

  if (isGoing(fill)) {
    const resume = control(gettext("Resume"), () => request("POST", `/api/runs/${run_id}/resume`));
    const actions = [
      ...(status === "paused" ? [resume] : []),
      control(gettext("Stop"), () => stop(run_id)),
    ];
    return html`<${Strip} icon=${Sparkles} actions=${canEdit && actions}>
      <${Meter} label=${interpolate(gettext("Filling %(names)s: %(done)s of %(total)s"), facts)}
        done=${done} total=${total} />
    <//>`;
  }
  async function showEmpty() {
    const empty = fields.map((name) => `ISBLANK(${reference(name)})`);
    table.choose("");
    table.arrange({ filter: empty.length > 1 ? `OR(${empty.join(", ")})` : empty[0] });
  }
  const outcome = [
    interpolate(gettext("Filled %(names)s in %(filled)s of %(total)s records."), facts),
    failures,
    spared > 0 && counted(gettext("Left to the people who edited them: %(count)s."), spared),
    done < total && gettext("It stopped early. Fill again to go on."),
  ];
  return html`<${Strip} icon=${Sparkles} onDismiss=${() => table.dismiss(run_id)}
    actions=${[
      ...(failed > 0 && fields.length ? [[gettext("Show"), showEmpty]] : []),
      ...(canEdit && filled > 0 ? [[gettext("Undo"), () => undoRun(table, run_id)]] : []),
    ]}>
    <span role="status">${outcome.filter(Boolean).join(" ")}</span>
    ${(status === "failed" || done < total) && html`<${Reason} runId=${run_id} />`}
  <//>`;
}

/** Only the run's owner can read it. @param {{runId: string}} props */
function Reason({ runId }) {
  /** @type {ReturnType<typeof useAnswer<import("../types.js").RunDetail>>} */
  const { answer } = useAnswer(`/api/runs/${runId}`);
  return html`<span class="error"> ${answer?.error?.message ?? answer?.limit}</span>`;
}

/** @typedef {[string, () => Promise<unknown>]} Action */

/** @param {{icon?: IconNode, actions?: Action[] | false, onDismiss?: () => void,
 *   children: ComponentChildren}} props */
function Strip({ icon, actions, onDismiss, children }) {
  const { attempt, busy, problem } = useAttempt();
  return html`<div class="strip">
    ${icon && html`<${Icon} of=${icon} />`}
    <div class="words">${children}</div>
    ${(actions || []).map(
      ([label, job]) =>
        html`<button class="button quiet" aria-busy=${busy}
          onClick=${() => attempt(job)}>${label}</button>`,
    )}
    ${onDismiss && html`<${IconButton} icon=${X} label=${gettext("Dismiss")}
      onClick=${onDismiss} />`}
    ${problem}
  </div>`;
}
