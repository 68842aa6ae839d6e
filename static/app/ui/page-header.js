import { PanelLeft, WifiOff } from "icons";
import { useEffect } from "preact/hooks";
import { html } from "../html.js";
import { gettext } from "../i18n.js";
import { online } from "../store/connection.js";
import { isNarrow, sidebarOpen, toggleSidebar } from "../store/layout.js";
import { Icon, IconButton } from "./icon.js";

/** @import {ComponentChildren} from "preact" */

/** The top of every page. It names the browser's tab too.
 * @param {{title: string, crumb?: ComponentChildren, children?: ComponentChildren}} props */
export function PageHeader({ title, crumb, children }) {
  useEffect(() => void (document.title = `${title} · AgentKit`), [title]);
  return html`
    <header class="chat-header">
      ${(isNarrow.value || !sidebarOpen.value) &&
      html`<${IconButton} id="show-sidebar" icon=${PanelLeft} label=${gettext("Show sidebar")}
        onClick=${toggleSidebar} />`}
      ${crumb}
      <h1>${title}</h1>
      ${!online.value &&
      html`<span class="offline"><${Icon} of=${WifiOff} />${gettext("Reconnecting…")}</span>`}
      ${children}
    </header>
  `;
}
