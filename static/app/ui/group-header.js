import { html } from "../html.js";
import { Avatar } from "./avatar.js";

/** @import {ComponentChildren} from "preact" */
/** @import {ExpertCard} from "../types.js" */

/**
 * Stays in view while a board or a team does: who is in it, who is busy, and how far they are.
 * @param {{title: string, stage: string, experts: ExpertCard[],
 *   stateOf: (slug: string) => "speaking" | "listening" | "absent",
 *   children?: ComponentChildren}} props
 */
export function GroupHeader({ title, stage, experts, stateOf, children }) {
  return html`
    <div class="group-header">
      <h2>${title}</h2>
      <span class="stage">${stage}</span>
      ${children}
      ${experts.length > 0 &&
      html`<ul class="seats">
        ${experts.map(
          (expert) => html`<li title=${expert.name} data-state=${stateOf(expert.slug)}>
            <${Avatar} expert=${expert} /><span class="visually-hidden">${expert.name}</span>
          </li>`,
        )}
      </ul>`}
    </div>
  `;
}
