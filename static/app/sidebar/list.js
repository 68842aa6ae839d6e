import { Archive, ArchiveRestore, Clock, Ellipsis, Pause, Pencil, Pin, PinOff, Trash2 } from "icons";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { ShareItems } from "../data/entry.js";
import { dateGroup } from "../format.js";
import { html } from "../html.js";
import { gettext, interpolate } from "../i18n.js";
import { current, pathOf, remove, rename } from "../store/chats.js";
import { extendList, list, mark, query } from "../store/list.js";
import { showFailure, toast } from "../store/session.js";
import { confirm } from "../ui/dialog.js";
import { Icon } from "../ui/icon.js";
import { onKeys } from "../ui/keys.js";
import { Link } from "../ui/link.js";
import { Menu, MenuItem } from "../ui/menu.js";

/** @import {ConversationSummary, Status} from "../types.js" */

export function ConversationList() {
  const page = list.value;
  const openId = current.value.id.value;
  /** @type {Map<string, ConversationSummary[]>} */
  const groups = new Map();
  for (const conversation of page?.results ?? []) {
    const heading = headingOf(conversation);
    groups.set(heading, [...(groups.get(heading) ?? []), conversation]);
  }
  const nothing = query.value
    ? gettext("No conversation matches.")
    : gettext("Your conversations will appear here.");

  return html`
    <div class="conversations">
      ${[...groups].map(
        ([heading, conversations]) => html`
          <section key=${heading}>
            <h2>${heading}</h2>
            <ul>
              ${conversations.map(
                (it) => html`<${Row} key=${it.id} conversation=${it} isOpen=${it.id === openId} />`,
              )}
            </ul>
          </section>
        `,
      )}
      ${page?.results.length === 0 && html`<p class="muted">${nothing}</p>`}
      ${page?.next &&
      html`<button class="button quiet" onClick=${() => extendList().catch(showFailure)}>
        ${gettext("Show more")}
      </button>`}
    </div>
  `;
}

/** @param {ConversationSummary} conversation */
function headingOf({ pinned, archived, updated_at }) {
  if (pinned) return gettext("Pinned");
  return archived ? gettext("Archived") : dateGroup(new Date(updated_at));
}

/** @param {{conversation: ConversationSummary, isOpen: boolean}} props */
function Row({ conversation: { id, title, active_status, pinned, archived }, isOpen }) {
  const [renaming, setRenaming] = useState(false);
  const name = title || gettext("New chat");

  const togglePin = () => mark(id, { pinned: !pinned }).catch(showFailure);
  const toggleArchive = () =>
    mark(id, { archived: !archived }).then(() => {
      if (!archived) toast.value = gettext("Archived. Search finds it, and your account menu lists it.");
    }, showFailure);

  const confirmDelete = () =>
    confirm({
      title: gettext("Delete this conversation?"),
      text: interpolate(gettext("“%(name)s” and its files will be deleted for good."), { name }),
      verb: gettext("Delete"),
      action: () => remove(id).catch(showFailure),
    });

  return html`
    <li class="conversation">
      <${Link} href=${pathOf(id)} aria-current=${isOpen ? "page" : undefined}>
        <span>${name}</span>
        ${active_status && html`<${Activity} status=${active_status} />`}
      <//>
      <${Menu} label=${interpolate(gettext("Options for %(name)s"), { name })}
        face=${html`<${Icon} of=${Ellipsis} />`}>
        <${MenuItem} icon=${Pencil} onClick=${() => setRenaming(true)}>${gettext("Rename")}<//>
        <${MenuItem} icon=${pinned ? PinOff : Pin} onClick=${togglePin}>
          ${pinned ? gettext("Unpin") : gettext("Pin")}
        <//>
        <${MenuItem} icon=${archived ? ArchiveRestore : Archive} onClick=${toggleArchive}>
          ${archived ? gettext("Unarchive") : gettext("Move to archive")}
        <//>
        <${ShareItems} id=${id} />
        <${MenuItem} icon=${Trash2} danger onClick=${confirmDelete}>${gettext("Delete")}<//>
      <//>
      ${renaming &&
      html`<${RenameBox} id=${id} title=${title} close=${() => setRenaming(false)} />`}
    </li>
  `;
}

/** @param {{status: Status}} props */
function Activity({ status }) {
  if (status !== "waiting" && status !== "paused") {
    return html`<i class="pulse" role="img" aria-label=${gettext("Running")} />`;
  }
  const [icon, label] =
    status === "paused" ? [Pause, gettext("Paused")] : [Clock, gettext("Waiting for you")];
  return html`<i class="badge" data-state=${status} role="img" aria-label=${label} title=${label}>
    <${Icon} of=${icon} />
  </i>`;
}

/** Leaving the box saves it. @param {{id: string, title: string, close: () => void}} props */
function RenameBox({ id, title, close }) {
  const box = useRef(/** @type {HTMLInputElement | null} */ (null));
  useLayoutEffect(() => {
    box.current?.focus();
    box.current?.select();
  }, []);

  function save() {
    const typed = box.current?.value.trim();
    if (typed && typed !== title) rename(id, typed).catch(showFailure);
    close();
  }
  const leave = () => box.current?.parentElement?.querySelector("a")?.focus();
  function discard() {
    if (box.current) box.current.value = title;
    leave();
  }

  return html`<input ref=${box} defaultValue=${title} maxlength="200" aria-label=${gettext("Title")}
    onBlur=${save} onKeyDown=${onKeys({ enter: leave, escape: discard })} />`;
}
