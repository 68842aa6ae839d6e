import { Ellipsis, Folder, SquarePen, Trash2 } from "icons";
import { ShareItems } from "../data/entry.js";
import { html } from "../html.js";
import { gettext } from "../i18n.js";
import { SaveAsPipeline } from "../pipelines/entry.js";
import { SaveRunItem } from "../run/transfer-entry.js";
import { clear, navigate } from "../store/chats.js";
import { sidebarOpen } from "../store/layout.js";
import { showFailure } from "../store/session.js";
import { confirm } from "../ui/dialog.js";
import { Icon, IconButton } from "../ui/icon.js";
import { Menu, MenuItem } from "../ui/menu.js";
import { PageHeader } from "../ui/page-header.js";
import { showFiles } from "./files.js";

/** @import {Chat} from "../store/chat.js" */

/** Apart, so that the header is not drawn again for every word. @param {{chat: Chat}} props */
const LastRunItems = ({ chat }) => html`
  <${SaveAsPipeline} run=${chat.lastRun.value} inMenu />
  <${SaveRunItem} run=${chat.lastRun.value} />
`;

/** @param {{chat: Chat}} props */
export function Header({ chat }) {
  const confirmClear = () =>
    confirm({
      title: gettext("Clear this conversation?"),
      text: gettext("All its messages will be deleted for good."),
      verb: gettext("Clear"),
      action: () => clear(chat).catch(showFailure),
    });

  return html`
    <${PageHeader} title=${chat.title.value || gettext("New chat")}>
      ${!sidebarOpen.value &&
      html`<${IconButton} icon=${SquarePen} label=${gettext("New chat")}
        onClick=${() => navigate(null)} />`}
      ${chat.id.value &&
      html`
        <${IconButton} icon=${Folder} label=${gettext("Files")} onClick=${() => showFiles(chat)} />
        <${Menu} label=${gettext("Conversation options")} face=${html`<${Icon} of=${Ellipsis} />`}>
          <${ShareItems} id=${chat.id.value} />
          <${LastRunItems} chat=${chat} />
          <${MenuItem} icon=${Trash2} danger onClick=${confirmClear}>
            ${gettext("Clear messages")}
          <//>
        <//>
      `}
    <//>
  `;
}
