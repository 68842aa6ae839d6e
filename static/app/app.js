import { X } from "icons";
import { useEffect } from "preact/hooks";
import { ChatView } from "./chat/view.js";
import { html } from "./html.js";
import { gettext } from "./i18n.js";
import { PLACES } from "./places.js";
import { Sidebar } from "./sidebar/sidebar.js";
import { address, current } from "./store/chats.js";
import { toast } from "./store/session.js";
import { dialog } from "./ui/dialog.js";
import { IconButton } from "./ui/icon.js";

const TOAST_MS = 8000;

export function App() {
  const { place, id } = address.value;
  // The key gives each conversation fresh components, so not even a folded card carries over.
  return html`
    <${Sidebar} />
    ${place in PLACES
      ? html`<${PLACES[place].Page} id=${id} />`
      : html`<${ChatView} key=${current.value} chat=${current.value} />`}
    <${Overlays} />
  `;
}

function Overlays() {
  const dismiss = () => (toast.value = "");
  useEffect(() => {
    const timer = setTimeout(dismiss, TOAST_MS);
    return () => clearTimeout(timer);
  }, [toast.value]);
  return html`
    ${dialog.value}
    ${toast.value &&
    html`<div class="toast" role="alert">
      ${toast.value}
      <${IconButton} icon=${X} label=${gettext("Dismiss")} onClick=${dismiss} />
    </div>`}
  `;
}
