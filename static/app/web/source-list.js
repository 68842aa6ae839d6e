import { pageName, showCited } from "../documents/entry.js";
import { html } from "../html.js";
import { gettext, interpolate, ngettext } from "../i18n.js";
import { Fold } from "../ui/card.js";
import { OUTWARD } from "./citations.js";
import { gather, hostOf } from "./sources.js";

/** @import {Run} from "../state.js" */
/** @import {Source} from "../types.js" */

/** What the answer cites and, folded, what else its run came on.
 * @param {{run: Run, cited: Source[]}} props */
export function SourceList({ run, cited }) {
  const others = [...gather([{ content: "", run }]).sources.values()]
    .filter(({ number }) => !cited.some((source) => source.number === number))
    .sort((a, b) => Number(a.number) - Number(b.number));
  if (!cited.length && !others.length) return null;
  const count = others.length;
  const more = ngettext("%(count)s source not cited", "%(count)s sources not cited", count);
  return html`<section class="sources" aria-label=${gettext("Sources")}>
    <h2>${gettext("Sources")}</h2>
    ${cited.length > 0 && html`<${Pages} sources=${cited} />`}
    ${count > 0 &&
    html`<${Fold} class="uncited" summary=${interpolate(more, { count })}>
      <${Pages} sources=${others} />
    <//>`}
  </section>`;
}

/** @param {{sources: Source[]}} props */
function Pages({ sources }) {
  return html`<ul>
    ${sources.map(
      (source) => html`<li key=${source.number}>
        <span class="citation">${source.number}</span>
        ${source.page ? ofDocument(source) : ofWeb(source)}
      </li>`,
    )}
  </ul>`;
}

/** @param {Source} source */
const ofDocument = (source) =>
  html`<button onClick=${() => showCited(source)}><bdi>${pageName(source)}</bdi></button>`;

/** @param {Source} source */
const ofWeb = ({ url, title, excerpt }) => html`
  <a href=${url} title=${url} ...${OUTWARD}><bdi>${title || url}</bdi></a>
  <small>${hostOf(url)}${excerpt && ` · ${gettext("search excerpt")}`}</small>
`;
