/** The pages beside conversations, by the first part of their address. */

import { BookOpen, Network, Sparkles, Table2, Users } from "icons";
import { html } from "./html.js";
import { gettext } from "./i18n.js";
import { address } from "./store/chats.js";
import { isNarrow, sidebarOpen } from "./store/layout.js";
import { TablesPage } from "./tables/entry.js";
import { lazy } from "./ui/lazy.js";
import { PageHeader } from "./ui/page-header.js";

/** @import {IconNode} from "icons" */
/** @import {FunctionComponent} from "preact" */
/** @typedef {{icon: IconNode, title: string, Page: FunctionComponent<{id: string}>}} Place */

/** @param {IconNode} icon @param {string} title @param {() => Promise<FunctionComponent>} load
 * @returns {Place} */
function framed(icon, title, load) {
  const Content = lazy(load);
  // With the key, the sidebar's link leads from a form back to the list.
  const Page = () => html`
    <main class="place" inert=${isNarrow.value && sidebarOpen.value}>
      <${PageHeader} title=${title} />
      <div class="place-body"><div class="leaf"><${Content} key=${address.value} /></div></div>
    </main>
  `;
  return { icon, title, Page };
}

/** @type {Record<string, Place>} */
export const PLACES = {
  tables: { icon: Table2, title: gettext("Tables"), Page: TablesPage },
  documents: framed(BookOpen, gettext("Documents"), async () => {
    return (await import("./documents/library.js")).Library;
  }),
  experts: framed(Users, gettext("Experts and panels"), async () => {
    return (await import("./roster/roster.js")).Roster;
  }),
  assistants: framed(Sparkles, gettext("Assistants"), async () => {
    return (await import("./assistants/list.js")).Assistants;
  }),
  pipelines: framed(Network, gettext("Pipelines"), async () => {
    return (await import("./pipelines/list.js")).Pipelines;
  }),
};
