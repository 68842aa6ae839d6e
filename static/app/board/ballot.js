import { Scale } from "icons";
import { formatList } from "../format.js";
import { html } from "../html.js";
import { gettext, interpolate, ngettext } from "../i18n.js";
import { Note } from "../run/notices.js";
import { expertIn } from "../ui/avatar.js";
import { Icon } from "../ui/icon.js";
import { seatLane } from "./reducer.js";

/** @import {Board} from "../state.js" */

/** @param {{board: Board, id: string}} props */
export function Choice({ board, id }) {
  const text = board.options?.options.find((option) => option.id === id)?.text;
  return html`<span class="choice"><b>${id}</b> <span>${text}</span></span>`;
}

/** @param {Board} board @param {string[]} slugs */
export const namesOf = (board, slugs) =>
  formatList(slugs.map((slug) => expertIn(board.experts, slug).name));

/** The options, and who voted for which after a round.
 * @param {{board: Board, round: number}} props */
export function Ballot({ board, round }) {
  const votes = board.experts.flatMap(({ slug }) => board.votes[seatLane(round, slug)] ?? []);
  if (!board.options || !(votes.length || round === 1)) return null;
  return html`<div class="ballot stack">
    <h4><${Icon} of=${Scale} />${gettext("Options and votes")}</h4>
    <${Tally} board=${board} votes=${votes} />
    ${board.options.degraded && round === board.first_round &&
    html`<${Note} warning
      text=${gettext("The moderator named no options, so these are the opening positions.")} />`}
  </div>`;
}

/** Each bar is a share of all the seats, so an absent expert never adds to a majority.
 * @param {{board: Board, votes: {expert: string, option: string | null}[], won?: string}} props */
export function Tally({ board, votes, won }) {
  return html`<ul class="tally">
    ${board.options?.options.map(({ id }) => {
      const voters = votes.filter(({ option }) => option === id).map(({ expert }) => expert);
      const count = voters.length;
      return html`<li data-won=${id === won ? "" : null}
        style=${{ "--share": count / board.experts.length }}>
        <${Choice} board=${board} id=${id} />
        <strong>
          ${interpolate(ngettext("%(count)s vote", "%(count)s votes", count), { count })}
        </strong>
        <i />
        ${count > 0 && html`<small>${namesOf(board, voters)}</small>`}
      </li>`;
    })}
  </ul>`;
}
