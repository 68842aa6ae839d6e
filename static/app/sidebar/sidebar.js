import { PanelLeft, Search, SquarePen } from "icons";
import { useEffect, useRef } from "preact/hooks";
import { html } from "../html.js";
import { gettext } from "../i18n.js";
import { PLACES } from "../places.js";
import { address, navigate } from "../store/chats.js";
import { drawerOpen, isNarrow, sidebarOpen, toggleSidebar } from "../store/layout.js";
import { search } from "../store/list.js";
import { showFailure } from "../store/session.js";
import { Icon, IconButton } from "../ui/icon.js";
import { isComposing, onKeys, valueOf } from "../ui/keys.js";
import { Link } from "../ui/link.js";
import { Logo } from "../ui/logo.js";
import { AccountMenu } from "./account.js";
import { ConversationList } from "./list.js";

const TYPING_PAUSE_MS = 200;

export function Sidebar() {
  const element = useRef(/** @type {HTMLElement | null} */ (null));
  const isDrawer = isNarrow.value && sidebarOpen.value;
  useEffect(() => {
    if (!isDrawer) return;
    element.current?.querySelector("button")?.focus();
    return () => document.getElementById("show-sidebar")?.focus();
  }, [isDrawer]);

  /** @param {KeyboardEvent} event */
  function closeOnEscape(event) {
    if (event.key === "Escape" && !isComposing(event)) drawerOpen.value = false;
  }

  return html`
    ${isDrawer && html`<div class="scrim" onClick=${toggleSidebar} />`}
    <nav class="sidebar" ref=${element} aria-label=${gettext("Conversations")}
      hidden=${!sidebarOpen.value} onKeyDown=${closeOnEscape}>
      <div class="brand">
        <${Logo} />
        <span>AgentKit</span>
        <${IconButton} icon=${PanelLeft} label=${gettext("Hide sidebar")}
          onClick=${toggleSidebar} />
      </div>
      <button class="button new-chat" onClick=${() => navigate(null)}>
        <${Icon} of=${SquarePen} />${gettext("New chat")}
      </button>
      <div class="places">
        ${Object.entries(PLACES).map(
          ([name, { icon, title }]) => html`<${Link} href="/${name}" class="button quiet"
            aria-current=${name === address.value.place ? "page" : undefined}>
            <${Icon} of=${icon} />${title}
          <//>`,
        )}
      </div>
      <${SearchBox} />
      <${ConversationList} />
      <${AccountMenu} />
    </nav>
  `;
}

function SearchBox() {
  const box = useRef(/** @type {HTMLInputElement | null} */ (null));
  const timer = useRef(0);

  /** @param {string} text */
  function searchNow(text) {
    clearTimeout(timer.current);
    search(text).catch(showFailure);
  }

  /** @param {InputEvent} event */
  function searchSoon(event) {
    clearTimeout(timer.current);
    if (!event.isComposing) timer.current = setTimeout(searchNow, TYPING_PAUSE_MS, valueOf(event));
  }

  return html`
    <label class="search">
      <${Icon} of=${Search} />
      <input type="search" ref=${box} placeholder=${gettext("Search conversations")}
        aria-label=${gettext("Search conversations")}
        onInput=${searchSoon} oncompositionend=${searchSoon}
        onKeyDown=${onKeys({ enter: () => searchNow(box.current?.value ?? "") })} />
    </label>
  `;
}
