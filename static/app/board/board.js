import { html } from "../html.js";
import { gettext, interpolate } from "../i18n.js";
import { isActive } from "../reducer.js";
import { Note } from "../run/notices.js";
import { GroupHeader } from "../ui/group-header.js";
import { Clarification } from "./clarification.js";
import { Comparison } from "./comparison.js";
import { Conclusion } from "./conclusion.js";
import { FollowUps } from "./follow-ups.js";
import { seatLane } from "./reducer.js";
import { Round } from "./round.js";

/** @import {Board as BoardState, Run} from "../state.js" */
/** @import {Chat} from "../store/chat.js" */

/** @param {{chat: Chat, run: Run}} props */
export function Board({ chat, run }) {
  const asked = run.approvals.find(({ reason }) => reason === "question");
  return html`
    ${asked && html`<${Clarification} run=${run} approval=${asked} />`}
    ${run.board && html`<${Meeting} chat=${chat} run=${run} board=${run.board} />`}
  `;
}

/** @param {{chat: Chat, run: Run, board: BoardState}} props */
function Meeting({ chat, run, board }) {
  const first = board.first_round;
  const begun = [...Object.keys(run.lanes), ...Object.keys(board.speeches)];
  const round = Math.max(first, ...begun.map((it) => Number(it.match(/^round-(\d+)/)?.[1] ?? 0)));
  const rounds = Array.from({ length: round - first + 1 }, (_, index) => first + index);
  const concludes = Boolean(board.conclusion || run.lanes.conclusion);
  // Shown earlier, the single answer would hold the bottom of the page while the experts speak.
  const compares = "single" in board.models && (concludes || !isActive(run));
  const conclusion = concludes && html`<${Conclusion} run=${run} board=${board} />`;
  const verdict = board.conclusion?.recommendation;

  /** @param {string} slug */
  function stateOf(slug) {
    const speech = board.speeches[seatLane(round, slug)];
    if (speech?.absent) return "absent";
    return !speech && isActive(run) ? "speaking" : "listening";
  }

  return html`
    <div class="board" data-seats=${board.experts.length}>
      <${GroupHeader} title=${gettext("Expert board")} stage=${stageOf(run, board, round)}
        experts=${board.experts} stateOf=${stateOf}>
        ${verdict &&
        html`<button class="verdict" title=${gettext("Go to the conclusion")}
          onClick=${showConclusion}>${verdict.text}</button>`}
      <//>
      ${board.degraded &&
      html`<${Note} warning
        text=${gettext("The moderator could not choose experts, so the standing panel sits.")} />`}
      ${board.unasked &&
      html`<${Note} warning
        text=${gettext("The moderator could not put questions to you, so the board began.")} />`}
      ${rounds.map((number) => html`<${Round} run=${run} board=${board} number=${number} />`)}
      ${compares ? html`<${Comparison} run=${run} board=${board}>${conclusion}<//>` : conclusion}
      ${!isActive(run) && html`<${FollowUps} chat=${chat} run=${run} board=${board} />`}
    </div>
  `;
}

/** @param {{currentTarget: HTMLElement}} event */
const showConclusion = ({ currentTarget }) =>
  currentTarget.closest(".board")?.querySelector(".conclusion")?.scrollIntoView();

/** @param {Run} run @param {BoardState} board @param {number} round */
function stageOf(run, board, round) {
  if (board.conclusion) return gettext("Concluded");
  if (!isActive(run)) return gettext("Ended early");
  if (run.status === "paused") return gettext("Paused");
  if (run.lanes.conclusion) return gettext("Concluding…");
  return interpolate(gettext("Round %(round)s of %(rounds)s"), { round, rounds: board.rounds });
}
