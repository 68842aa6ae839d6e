import { html } from "../html.js";
import { gettext } from "../i18n.js";
import { Dialog, dialog } from "../ui/dialog.js";
import { lazy } from "../ui/lazy.js";

const Memory = lazy(async () => (await import("../memory/memory.js")).Memory);

export function showMemory() {
  const title = gettext("Memory and instructions");
  dialog.value = html`<${Dialog} title=${title} wide><${Memory} /><//>`;
}
