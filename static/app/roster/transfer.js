import { Download, Upload } from "icons";
import { useRef, useState } from "preact/hooks";
import { request } from "../api.js";
import { formatList } from "../format.js";
import { html } from "../html.js";
import { gettext, interpolate } from "../i18n.js";
import { experts, loadRoster, panels } from "../store/session.js";
import { expertIn } from "../ui/avatar.js";
import { useAttempt } from "../ui/form.js";
import { Icon } from "../ui/icon.js";

/** @import {Imported} from "../types.js" */

/** Moves the user's own experts and panels in and out as YAML. */
export function Transfer() {
  const picker = useRef(/** @type {HTMLInputElement | null} */ (null));
  const [report, setReport] = useState("");
  const { attempt, problem } = useAttempt();
  const hasOwn = panels.value.length > 0 || experts.value.some(({ origin }) => origin === "own");

  async function upload() {
    const input = /** @type {HTMLInputElement} */ (picker.current);
    const form = new FormData();
    for (const file of input.files ?? []) form.set("file", file);
    // Otherwise choosing the same file again would not count as a change.
    input.value = "";
    setReport("");
    /** @type {Imported} */
    const imported = await request("POST", "/api/roster/import", form);
    await loadRoster();
    const people = imported.experts.map((slug) => expertIn(experts.value, slug).name);
    const names = formatList([...people, ...imported.panels]);
    setReport(interpolate(gettext("Imported: %(names)s"), { names }));
  }

  return html`
    <footer class="transfer">
      ${problem}
      <p class="apart muted" role="status">${report}</p>
      <input type="file" accept=".yaml,.yml" hidden ref=${picker}
        onChange=${() => attempt(upload)} />
      <button class="button" onClick=${() => picker.current?.click()}>
        <${Icon} of=${Upload} />${gettext("Import YAML")}
      </button>
      ${hasOwn &&
      html`<a class="button" href="/api/roster/export" download="">
        <${Icon} of=${Download} />${gettext("Export yours")}
      </a>`}
    </footer>
  `;
}
