"""Meetings as the event log has them."""

from collections.abc import Sequence
from typing import get_args

from pydantic import JsonValue

from chat.branches import path_to
from chat.models import Event, Run
from chat.protocol import Intervention
from chat.protocol.board import (
    BoardConclusion,
    BoardEvent,
    BoardOptions,
    BoardReply,
    BoardSpeech,
    BoardStarted,
    BoardVote,
    RoundSummary,
    SingleAnswer,
)
from chat.protocol.events import EVENT_TYPES
from chat.runs.log import Row
from experts.board.minutes import Minutes
from experts.board.prompts import board_prompt

KINDS = {kind.type for kind in get_args(BoardEvent)}
MESSAGES_SEARCHED = 100


class BoardState(BoardStarted):
    """One run's part of a meeting, finished or not."""

    run_id: str
    speeches: list[BoardSpeech]
    replies: list[BoardReply]
    summaries: list[RoundSummary]
    options: BoardOptions | None
    votes: list[BoardVote]
    single: SingleAnswer | None
    conclusion: BoardConclusion | None


def state_of(run_id: str, minutes: Minutes) -> BoardState:
    return BoardState(
        **dict(minutes.started),
        run_id=run_id,
        speeches=minutes.each(BoardSpeech),
        replies=minutes.each(BoardReply),
        summaries=minutes.each(RoundSummary),
        options=minutes.latest(BoardOptions),
        votes=minutes.each(BoardVote),
        single=minutes.latest(SingleAnswer),
        conclusion=minutes.latest(BoardConclusion),
    )


def board(rows: Sequence[Row]) -> JsonValue:
    """A conversation's `board`."""
    minutes = Minutes([row.event for row in rows if row.type in KINDS])
    if not minutes.latest(BoardStarted):
        return None
    return state_of(rows[0].run_id, minutes).model_dump(mode="json")


def minutes_of_run(run_id: str) -> Minutes:
    rows = Event.objects.filter(run_id=run_id, type__in=[*KINDS, Intervention.type])
    stored = rows.order_by("seq").values_list("type", "data")
    return Minutes([EVENT_TYPES[kind].model_validate_json(data) for kind, data in stored])


def minutes_of(run_id: str) -> Minutes:
    """With the runs that it continues. An ended run never changes, so this needs no step."""
    minutes = minutes_of_run(run_id)
    if (started := minutes.latest(BoardStarted)) and started.continues:
        return Minutes([*minutes_of(started.continues).events, *minutes.events])
    return minutes


def last_meeting(message_id: str) -> Minutes:
    """The latest meeting on the way to that message; empty if there was none."""
    run_ids = [message.run_id for message in path_to(message_id, count=MESSAGES_SEARCHED)]
    latest = Run.objects.filter(pk__in=run_ids, mode="board").order_by("-id").first()
    return minutes_of(latest.pk) if latest else Minutes()


def past_advice(run: Run) -> dict[str, str]:
    """For each earlier meeting's answer, what a new board may see of it: no names and no tally."""
    held = Run.objects.filter(conversation_id=run.conversation_id, mode="board").exclude(answer="")
    advice = {}
    for answer, result in held.values_list("answer", "result"):
        winner = BoardConclusion.model_validate(result).recommendation if result else None
        advice[answer] = board_prompt("past_advice", advice=winner.text if winner else "nothing")
    return advice
