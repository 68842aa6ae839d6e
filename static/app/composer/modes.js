import { Bot, FilePen, ListChecks, Network, Settings, Sparkles, Users, Wrench, Zap } from "icons";
import { html } from "../html.js";
import { gettext, interpolate } from "../i18n.js";
import { go } from "../store/chats.js";
import { mentionOf } from "../store/options.js";
import { assistants, callable } from "../store/session.js";
import { Icon } from "../ui/icon.js";
import { Menu, MenuItem } from "../ui/menu.js";
import { focusComposer } from "./focus.js";

/** @import {Draft} from "../store/draft.js" */
/** @import {Options} from "../store/options.js" */

export const MODES = {
  auto: { icon: Bot, name: gettext("Agent"), hint: gettext("Answers, using tools as it goes") },
  plan: {
    icon: ListChecks,
    name: gettext("Plan"),
    hint: gettext("Plans first, carries the plan out, then checks the result"),
  },
  rewoo: {
    icon: Zap,
    name: gettext("Tool plan"),
    hint: gettext("Plans all tool calls at once, and runs them in parallel"),
  },
  board: {
    icon: Users,
    name: gettext("Board"),
    hint: gettext("Experts give their views on a decision, and vote"),
  },
  team: {
    icon: Network,
    name: gettext("Team"),
    hint: gettext("Experts split a task between them, with reviews"),
  },
  task: {
    icon: FilePen,
    name: gettext("Task"),
    hint: gettext("Turns requirements into checked changes to a project"),
  },
  ops: {
    icon: Wrench,
    name: gettext("Diagnosis"),
    hint: gettext("Looks for an alert's cause in databases, metrics and logs"),
  },
};

/** These are chosen by the mention in the text, so the two cannot disagree. */
export const MENTIONED = /** @type {const} */ (["board", "team", "task", "ops"]);

/** @typedef {keyof typeof MODES} Mode */

/** The assistant who would answer the draft. @param {Draft} draft */
export function assistantOf(draft) {
  const mention = mentionOf(draft.text.value);
  const { assistant } = draft.options.value;
  const called = assistants.value.find(({ slug, mentionable }) => mentionable && slug === mention);
  if (called || modeOf(draft) !== "assistant") return called;
  return assistants.value.find(({ id }) => id === assistant);
}

/** @param {Draft} draft @returns {Mode | "assistant"} */
export function modeOf(draft) {
  const mention = mentionOf(draft.text.value);
  const isCalled = callable.value.some(({ slug }) => slug === mention);
  const chosen = isCalled ? "auto" : draft.options.value.mode;
  return MENTIONED.find((mode) => mode === mention) ?? chosen;
}

/** @param {{draft: Draft}} props */
export function ModePicker({ draft }) {
  const [mode, assistant] = [modeOf(draft), assistantOf(draft)];
  const { icon, name } =
    assistant || mode === "assistant"
      ? { icon: Sparkles, name: assistant?.name ?? gettext("Assistant") }
      : MODES[mode];

  /** @param {Mode | "assistant"} chosen @param {string} id */
  function choose(chosen, id = "") {
    if (MENTIONED.some((each) => each === chosen)) {
      draft.address(chosen);
    } else {
      draft.choose({ mode: /** @type {Options["mode"]} */ (chosen), assistant: id });
      // A mention would overrule the choice.
      if (modeOf(draft) !== chosen || (!id && assistantOf(draft))) draft.address("");
    }
    focusComposer();
  }

  return html`
    <${Menu} class="button quiet mode" face=${html`<${Icon} of=${icon} /><span>${name}</span>`}
      label=${interpolate(gettext("Mode: %(name)s"), { name })}>
      ${/** @type {Mode[]} */ (Object.keys(MODES)).map(
        (each) => html`
          <${MenuItem} icon=${MODES[each].icon} pressed=${each === mode && !assistant}
            onClick=${() => choose(each)}>
            ${MODES[each].name}<small>${MODES[each].hint}</small>
          <//>
        `,
      )}
      <hr />
      ${assistants.value.map(
        ({ id, name, description, own, owner }) => html`
          <${MenuItem} icon=${Sparkles} pressed=${id === assistant?.id}
            onClick=${() => choose("assistant", id)}>
            ${name}<small>${[!own && owner, description].filter(Boolean).join(" · ")}</small>
          <//>
        `,
      )}
      <${MenuItem} icon=${Settings} onClick=${() => go("/assistants")}>
        ${gettext("Manage assistants…")}
      <//>
    <//>
  `;
}
