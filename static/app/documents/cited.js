/** What a citation of a document leads to: the words that the model saw, and then their page. */

import { FileText } from "icons";
import { useState } from "preact/hooks";
import { html } from "../html.js";
import { gettext } from "../i18n.js";
import { Icon } from "../ui/icon.js";
import { Preview, Text } from "./preview.js";

/** @import {Source} from "../types.js" */

/** An imported run's events may hold any address. */
const OF_A_FILE = /^\/api\/(collections\/\w+\/documents\/\w+|conversations\/\w+\/files\/[\w%~./-]+)$/;

/** @param {{source: Source}} props */
export function Cited({ source: { url, title, page, quote } }) {
  const [isOpen, setOpen] = useState(false);
  if (isOpen) {
    return html`<${Preview} url=${url} name=${title} page=${page}>
      <button class="button" onClick=${() => setOpen(false)}>${gettext("Back")}</button>
    <//>`;
  }
  return html`
    <blockquote class="file-preview quoted" tabindex="0">
      <${Text} name=${title} text=${quote} />
    </blockquote>
    ${OF_A_FILE.test(url) && !/(\.|%2e){2}\//i.test(url) &&
    html`<footer>
      <button class="button" onClick=${() => setOpen(true)}>
        <${Icon} of=${FileText} />${gettext("Open the document")}
      </button>
    </footer>`}
  `;
}
