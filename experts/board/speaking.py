"""What is said in words: speeches, replies to the owner, summaries and the single answer."""

import itertools
from collections.abc import Iterator

from chat.durable import Scope
from chat.engine.quoting import put, shorten, tagged
from chat.llm.messages import Reply
from chat.protocol import ToolResult
from chat.protocol.board import (
    BoardReply,
    BoardSpeech,
    ExpertCard,
    RoundSummary,
    SingleAnswer,
    Source,
)
from experts.board import tally
from experts.board.options import MODERATOR, SINGLE
from experts.board.prompts import board_prompt
from experts.board.quoting import anonymous, attributed, listed
from experts.board.room import NoAnswer, Room


async def speak(room: Room, scope: Scope, card: ExpertCard, round: int) -> BoardSpeech:
    """An expert whose call fails is absent, and the others go on."""
    challenger = round > 1 and card.slug == tally.challenger(room.minutes)
    tools = has_tools(room, card.slug) if round == 1 else room.has_files
    if round == 1:
        prompt = room.prompt("opening", given(room), cite=board_prompt("cite") if tools else "")
    else:
        prompt = later_prompt(room, scope, card.slug, challenger)
    try:
        answer = await room.say(card.slug, scope, prompt, tools)
        text, outcome = answer.text, str(answer.outcome)
    except NoAnswer as silence:
        text, outcome = "", silence.cause
    return BoardSpeech(
        **card.model_dump(include={"name", "avatar", "color"}),
        expert=card.slug,
        round=round,
        text=text,
        absent=not text,
        cause=outcome if not text or outcome == "budget" else "",
        truncated=bool(text) and outcome in ("truncated", "budget"),
        challenger=challenger,
        sources=list(dict.fromkeys(sources(scope))) if text else [],
    )


def has_tools(room: Room, who: str) -> bool:
    return room.has_files or room.options.offers_tools(room.cast.model(who))


def given(room: Room) -> str:
    choices = "\n".join(f"- {choice}" for choice in room.options.choices or ())
    return choices and tagged("choices", choices)


def later_prompt(room: Room, scope: Scope, slug: str, challenger: bool) -> str:
    """Only the challenger learns where the majority stands."""
    minutes, others = room.minutes, views_of_others(room, scope, slug)
    material = listed(minutes.options), others, own_view(room, slug)
    if not challenger:
        return room.prompt("rebuttal" if others else "rethink", *material)
    leading = tally.leaders(minutes, tally.deciding_round(minutes))
    return room.prompt("challenge", *material, tagged("majority", leading[0].text))


def stance(room: Room, case: list[BoardSpeech], tokens: int) -> str:
    """An expert's speeches, with what they have since told the owner."""
    parts = [put(board_prompt("assigned") if each.challenger else "", each.text) for each in case]
    parts += [
        each.text
        for each in room.minutes.each(BoardReply)
        if each.expert == case[-1].expert and each.round >= case[-1].round
    ]
    return put(*(shorten(part, tokens // len(parts)) for part in parts))


def own_view(room: Room, slug: str, sincere: bool = True) -> str:
    case = room.minutes.cases(sincere).get(slug)
    return tagged("your_view", stance(room, case, room.space(slug) // 3)) if case else ""


def views_of_others(room: Room, scope: Scope, who: str) -> str:
    cases = [case for slug, case in room.minutes.cases().items() if slug != who]
    texts = [stance(room, case, room.space(who) // len(cases)) for case in cases]
    return anonymous(texts, room.minutes.names.values(), f"{room.run.pk}/{scope.path}")


def sources(scope: Scope) -> Iterator[Source]:
    """Read from the journal, so that a speech cannot claim a source that it never opened."""
    turns = (scope / f"model-{number}" for number in itertools.count(1))
    for turn in itertools.takewhile(lambda each: each.finished, turns):
        reply = turn.recall(Reply)
        for number, call in enumerate(reply.calls if reply else (), 1):
            if (result := (turn / f"tool-{number}").recall(ToolResult)) and result.ok:
                subject = next(iter((call.parsed or {}).values()), "")
                yield Source(tool=call.name, subject=str(subject)[:300])


async def reply(room: Room, scope: Scope, slug: str, question: str) -> BoardReply:
    said = own_view(room, slug, sincere=False)
    prompt = room.prompt("question", said, tagged("question", question))
    try:
        text = (await room.say(slug, scope, prompt)).text
    except NoAnswer:
        text = ""
    round = room.minutes.last_round
    return BoardReply(expert=slug, round=round, question=question, text=text, absent=not text)


async def sum_up(room: Room, scope: Scope, round: int) -> RoundSummary:
    speeches = attributed(room.minutes.spoken(round), room.space(MODERATOR))
    try:
        answer = await room.say(MODERATOR, scope, room.prompt("summary", speeches, round=round))
    except NoAnswer:
        return RoundSummary(round=round, text="")
    return RoundSummary(round=round, text=answer.text)


async def answer_alone(room: Room, scope: Scope) -> SingleAnswer:
    """With the topic and the tools that an expert has, and no persona."""
    model, tools = room.cast.model_id(SINGLE), has_tools(room, SINGLE)
    try:
        answer = await room.say(SINGLE, scope, room.prompt("single", given(room)), tools)
    except NoAnswer:
        return SingleAnswer(model=model, text="", absent=True)
    cut = answer.outcome in ("truncated", "budget")
    return SingleAnswer(model=model, text=answer.text, absent=False, truncated=cut)
