import { Download } from "icons";
import { html } from "../html.js";
import { gettext } from "../i18n.js";
import { CodeBlock } from "../markdown/code.js";
import { Markdown } from "../markdown/markdown.js";
import { Note } from "../run/notices.js";
import { Fetched } from "../ui/fetched.js";
import { Icon } from "../ui/icon.js";
import { isPicture } from "./entry.js";

/** @import {ComponentChildren} from "preact" */
/** @import {FileText} from "../types.js" */

/** It opens at `page`. `children` are further buttons.
 * @param {{url: string, name: string, page?: number, children?: ComponentChildren}} props */
export function Preview({ url, name, page = 1, children }) {
  return html`
    <div class="file-preview" tabindex="0" role="group" aria-label=${gettext("Preview")}>
      <${Content} url=${url} name=${name} page=${page} />
    </div>
    <footer>
      ${children}
      <a class="button" href=${url} download=${name}>
        <${Icon} of=${Download} />${gettext("Download")}
      </a>
    </footer>
  `;
}

/** @param {string} name */
const suffixOf = (name) => name.toLowerCase().split(".").at(-1) ?? "";

/** Text from the file of that name. @param {{name: string, text: string}} props */
export function Text({ name, text }) {
  const suffix = suffixOf(name);
  if (["md", "markdown", "docx", "pptx"].includes(suffix)) return html`<${Markdown} text=${text} />`;
  if (["txt", "log", "pdf"].includes(suffix)) return html`<p class="plain">${text}</p>`;
  return html`<div class="markdown"><${CodeBlock} code=${text} language=${suffix} /></div>`;
}

/** @param {{url: string, name: string, page: number}} props */
function Content({ url, name, page }) {
  const suffix = suffixOf(name);
  const inline = `${url}?view=inline`;
  if (isPicture(name)) return html`<img src=${inline} alt=${name} />`;
  if (["html", "htm"].includes(suffix)) {
    return html`
      <${Note} text=${gettext("Scripts and outside content are off in this preview.")} />
      <iframe src=${inline} title=${name} sandbox="" />
    `;
  }
  // Phones have no viewer, and get its text.
  if (suffix === "pdf" && navigator.pdfViewerEnabled) {
    return html`<iframe src="${inline}#page=${page}&navpanes=0&view=FitH" title=${name} />`;
  }

  /** @param {HTMLElement | null} section */
  const reveal = (section) => section?.scrollIntoView();
  /** @param {FileText} text */
  const draw = ({ pages = [], rows = [], truncated }) => html`
    ${truncated && html`<${Note} text=${gettext("This is only the beginning of the file.")} />`}
    ${rows.length > 0 && html`<${Rows} rows=${rows} />`}
    ${pages.map(
      (text, index) => html`<section data-page=${index + 1}
        ref=${index > 0 && index === page - 1 ? reveal : undefined}>
        <${Text} name=${name} text=${text} />
      </section>`,
    )}
  `;
  return html`<${Fetched} url="${url}?view=text" draw=${draw} />`;
}

/** @param {{rows: string[][]}} props */
function Rows({ rows: [header, ...rows] }) {
  return html`<div class="markdown">
    <div class="table-box" tabindex="0" role="group" aria-label=${gettext("Table")}>
      <table>
        <thead><tr>${header.map((cell) => html`<th>${cell}</th>`)}</tr></thead>
        <tbody>${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
      </table>
    </div>
  </div>`;
}
