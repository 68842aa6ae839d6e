import { Brain, ChevronUp, Gauge, LogOut, Monitor, Moon, Settings, ShieldCheck, Sun, User, Zap } from "icons";
import { csrfToken } from "../api.js";
import { showMemory } from "../assistants/show.js";
import { YourDataItem } from "../data/entry.js";
import { html } from "../html.js";
import { gettext } from "../i18n.js";
import { LoadRunItem } from "../run/transfer-entry.js";
import { boot, theme } from "../store/session.js";
import { Avatar } from "../ui/avatar.js";
import { Icon, IconButton } from "../ui/icon.js";
import { Menu, MenuItem } from "../ui/menu.js";
import { showUsage } from "../usage/show.js";
import { showWebhooks } from "../webhooks/show.js";
import { LanguageItem } from "./language.js";

const THEMES = /** @type {const} */ ([
  ["system", Monitor, gettext("System theme")],
  ["light", Sun, gettext("Light theme")],
  ["dark", Moon, gettext("Dark theme")],
]);

export function AccountMenu() {
  const face = html`
    <${Avatar} expert=${{ avatar: [...boot.username][0].toUpperCase(), color: "var(--accent)" }} />
    <span class="name">${boot.username}</span>
    <span class="visually-hidden">${gettext("Account and theme")}</span>
    <${Icon} of=${ChevronUp} />
  `;
  return html`
    <${Menu} class="account" face=${face}>
      <div class="themes">
        <span aria-hidden="true">${gettext("Theme")}</span>
        ${THEMES.map(
          ([name, icon, label]) => html`<${IconButton} icon=${icon} label=${label}
            aria-pressed=${theme.value === name} onClick=${() => (theme.value = name)} />`,
        )}
      </div>
      <${LanguageItem} />
      <hr />
      <${MenuItem} icon=${Brain} onClick=${showMemory}>${gettext("Memory and instructions")}<//>
      <${MenuItem} icon=${Gauge} onClick=${showUsage}>${gettext("Usage and limits")}<//>
      <${MenuItem} icon=${Zap} onClick=${showWebhooks}>${gettext("Webhooks and API")}<//>
      <${YourDataItem} />
      <${LoadRunItem} />
      <a class="menu-item" href="/account"><${Icon} of=${User} />${gettext("Password and tokens")}</a>
      ${boot.is_admin &&
      html`
        <hr />
        <a class="menu-item" href="/setup"><${Icon} of=${Settings} />${gettext("Models")}</a>
        <a class="menu-item" href="/admin/">
          <${Icon} of=${ShieldCheck} />${gettext("Administration")}
        </a>
      `}
      <hr />
      <form method="post" action="/logout">
        <input type="hidden" name="csrfmiddlewaretoken" value=${csrfToken()} />
        <button class="menu-item"><${Icon} of=${LogOut} />${gettext("Sign out")}</button>
      </form>
    <//>
  `;
}
