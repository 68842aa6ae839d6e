import { useEffect, useState } from "preact/hooks";
import { onApiError, request } from "../api.js";
import { formatSpend } from "../format.js";
import { html } from "../html.js";
import { gettext, interpolate } from "../i18n.js";
import { MENTION } from "../store/options.js";
import { drafted } from "../store/turns.js";

/** @import {Chat} from "../store/chat.js" */
/** @import {Estimate as Cost, Estimates} from "../types.js" */

const TYPING_PAUSE_MS = 300;

/** What the drafted run would cost, or why it would be refused.
 * @param {{chat: Chat, mode: "board" | "team"}} props */
export function Estimate({ chat, mode }) {
  const [answer, setAnswer] = useState(/** @type {Estimates | Cost | string} */ (""));
  const { cap, compare } = chat.draft.options.value;
  const hasTopic = chat.draft.text.value.replace(MENTION, "").trim() !== "";
  const body = { ...drafted(chat), model: chat.usableModel.value, conversation_id: chat.id.value };

  useEffect(() => {
    if (!hasTopic) return;
    let isCurrent = true;
    const timer = setTimeout(async () => {
      /** @type {Promise<Estimates | Cost>} */
      const asked = request("POST", `/api/${mode}/estimate`, body);
      const fresh = await asked.catch(onApiError(({ message }) => message));
      if (isCurrent) setAnswer(fresh);
    }, TYPING_PAUSE_MS);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [JSON.stringify(body)]);

  if (!hasTopic) return line([gettext("Type a topic to see what it will cost.")]);
  if (typeof answer === "string") return line([answer || gettext("Estimating…")], answer !== "");
  const run = "board" in answer ? answer.board : answer;
  const single = compare && "single" in answer && answer.single;
  const isOverCap = cap !== null && cap < run.tokens + (single ? single.tokens : 0);
  const values = { board: roughly(run), single: single ? roughly(single) : "", calls: run.calls };
  const sentences = [
    gettext("About %(board)s in %(calls)s calls."),
    single && gettext("One model: about %(single)s."),
    mode === "team" && gettext("Tools, rework and debates add to that."),
    isOverCap && gettext("The cap may end it early."),
  ];
  return line(sentences.flatMap((text) => (text ? interpolate(text, values) : [])), isOverCap);
}

/** More digits would claim more than is known. @param {Cost} estimate */
const roughly = ({ tokens, cost }) =>
  formatSpend(Number(tokens.toPrecision(2)), cost && Number(cost.toPrecision(2)));

/** @param {string[]} sentences */
const line = (sentences, warning = false) =>
  html`<p class=${warning ? "estimate warning" : "estimate"}>${sentences.join(" ")}</p>`;
