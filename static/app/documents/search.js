import { useState } from "preact/hooks";
import { request } from "../api.js";
import { html } from "../html.js";
import { gettext, interpolate } from "../i18n.js";
import { Note } from "../run/notices.js";
import { Field, onSubmit, useAttempt } from "../ui/form.js";

/** @import {FoundPassages} from "../types.js" */

/** Shows what an agent would find.
 * @param {{url: string, onShow: (document: {id: string, name: string, page: number}) => void}} props */
export function Search({ url, onShow }) {
  const [q, setQuery] = useState("");
  const [found, setFound] = useState(/** @type {FoundPassages | null} */ (null));
  const { attempt, problem } = useAttempt();
  async function search() {
    setFound(await request("GET", `${url}/search?${new URLSearchParams({ q, limit: "5" })}`));
  }
  /** @param {string} typed */
  function type(typed) {
    setQuery(typed);
    setFound(null);
  }
  return html`
    <form class="library-row" role="search" onSubmit=${onSubmit(() => attempt(search))}>
      <${Field} type="search" label=${gettext("Search this collection")} required maxlength="2000"
        value=${q} onValue=${type} />
      <button class="button">${gettext("Search")}</button>
    </form>
    ${problem}
    <div class="passages" aria-live="polite">
      ${found?.notes.map((text) => html`<${Note} warning text=${text} />`)}
      ${found?.results.length === 0 && html`<p class="muted">${gettext("Nothing matches.")}</p>`}
      ${found?.results.map(
        ({ document_id: id, name, page, text }) => html`<blockquote>
          <button class="button quiet" onClick=${() => onShow({ id, name, page })}>
            ${interpolate(gettext("%(name)s, page %(page)s"), { name, page })}
          </button>
          <p>${text.trim()}</p>
        </blockquote>`,
      )}
    </div>
  `;
}
