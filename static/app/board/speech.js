import { FileText, Swords } from "icons";
import { html } from "../html.js";
import { gettext, interpolate } from "../i18n.js";
import { isActive } from "../reducer.js";
import { Note, Working } from "../run/notices.js";
import { Steps } from "../run/steps.js";
import { actionOf } from "../run/tools.js";
import { expertIn } from "../ui/avatar.js";
import { Icon } from "../ui/icon.js";
import { Speaker } from "../ui/speaker.js";
import { Choice } from "./ballot.js";
import { seatLane } from "./reducer.js";

/** @import {Board, Run} from "../state.js" */
/** @import {BoardVote, ExpertCard, Source} from "../types.js" */

/** @param {{run: Run, board: Board, expert: ExpertCard, round: number}} props */
export function Speech({ run, board, expert, round }) {
  const lane = seatLane(round, expert.slug);
  const speech = board.speeches[lane];
  const vote = board.votes[lane];
  const model = board.models[expert.slug];
  const tags = html`
    ${model !== board.models.moderator && html`<small>${model}</small>`}
    ${speech?.challenger &&
    html`<span class="tag warning"><${Icon} of=${Swords} />${gettext("Dissenting seat")}</span>`}
    ${!speech && isActive(run) && html`<${Working} />`}
  `;
  if (speech?.absent) {
    const text =
      speech.cause === "budget"
        ? gettext("Absent: the cap was reached before this expert could speak.")
        : gettext("Absent: this expert could not answer in this round.");
    return html`<${Speaker} expert=${expert} tags=${tags} absent><${Note} text=${text} /><//>`;
  }
  return html`
    <${Speaker} expert=${expert} tags=${tags}>
      ${speech?.challenger &&
      html`<small>${gettext("Told to argue against the majority.")}</small>`}
      <${Steps} run=${run} lane=${lane} final=${speech?.text} />
      ${speech?.truncated && html`<${Note} text=${gettext("Cut off at the length limit.")} />`}
      <${Sources} sources=${speech?.sources ?? []} />
      ${vote && html`<${Position} board=${board} vote=${vote} />`}
    <//>
  `;
}

/** @param {{sources: Source[]}} props */
function Sources({ sources }) {
  if (!sources.length) return null;
  return html`<ul class="consulted" aria-label=${gettext("Sources")}>
    ${sources.map(
      ({ tool, subject }) => html`<li class="tag" title="${actionOf(tool)}: ${subject}">
        <${Icon} of=${FileText} /><span>${subject || actionOf(tool)}</span>
      </li>`,
    )}
  </ul>`;
}

/** @param {{board: Board, vote: BoardVote}} props */
function Position({ board, vote: { expert, round, option, reason } }) {
  if (option === null) {
    return html`<div class="position">
      <${Note} warning text=${gettext("No vote: the ballot failed or could not be read.")} />
    </div>`;
  }
  const before = board.votes[seatLane(round - 1, expert)]?.option ?? option;
  return html`<div class="position">
    <${Choice} board=${board} id=${option} />
    ${reason && html`<small>${reason}</small>`}
    ${before !== option &&
    html`<span class="tag accent">
      ${interpolate(gettext("Changed from %(option)s"), { option: before })}
    </span>`}
  </div>`;
}

/** An answer to a question that the owner put to one expert.
 * @param {{run: Run, board: Board, lane: string}} props */
export function Reply({ run, board, lane }) {
  const reply = board.replies[lane];
  const expert = expertIn(board.experts, lane.split("/")[1]);
  return html`
    <${Speaker} expert=${expert} absent=${reply?.absent}
      tags=${html`<span class="tag">${gettext("Answers you")}</span>`}>
      ${reply?.absent
        ? html`<${Note} text=${gettext("This expert could not answer your question.")} />`
        : html`<${Steps} run=${run} lane=${lane} final=${reply?.text} />`}
    <//>
  `;
}
