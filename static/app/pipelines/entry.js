/** The ways into pipelines. All that is behind them is fetched on first use. */

import { Network } from "icons";
import { request } from "../api.js";
import { html } from "../html.js";
import { gettext } from "../i18n.js";
import { showFailure } from "../store/session.js";
import { Dialog, dialog } from "../ui/dialog.js";
import { IconButton } from "../ui/icon.js";
import { lazy } from "../ui/lazy.js";
import { MenuItem } from "../ui/menu.js";

/** @import {Run} from "../state.js" */
/** @import {PipelineDetail} from "../types.js" */

const Pipelines = lazy(async () => (await import("./list.js")).Pipelines);
export const PipelineStep = lazy(async () => (await import("./step.js")).PipelineStep);

/** @param {PipelineDetail} [made] It opens on this one's YAML. */
function showPipelines(made) {
  dialog.value = html`<${Dialog} title=${gettext("Pipelines")} wide>
    <${Pipelines} made=${made} />
  <//>`;
}

/** @param {{run: Run | null | undefined, inMenu?: boolean}} props */
export function SaveAsPipeline({ run, inMenu = false }) {
  if (!run || !["task", "team", "plan"].includes(run.mode)) return null;
  const label = gettext("Save as pipeline");
  const create = async () => showPipelines(await request("POST", `/api/runs/${run.id}/pipeline`));
  const save = () => create().catch(showFailure);
  return inMenu
    ? html`<${MenuItem} icon=${Network} onClick=${save}>${label}<//>`
    : html`<${IconButton} icon=${Network} label=${label} onClick=${save} />`;
}
