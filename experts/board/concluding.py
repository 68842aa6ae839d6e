"""The conclusion. The vote gives the recommendation, and the moderator explains it."""

from chat.durable import Scope, parallel
from chat.engine.quoting import tagged
from chat.protocol import Shape
from chat.protocol.board import BoardConclusion, Ended, Option
from experts.board import report, tally
from experts.board.forms import form, sentence, several, tidy
from experts.board.options import MODERATOR
from experts.board.quoting import attributed
from experts.board.room import NoAnswer, Room
from experts.board.speaking import views_of_others
from experts.board.voting import ballot

MOST_POINTS = 4


class FollowUp(Shape):
    risks: list[str] = []
    actions: list[str] = []


class Part(FollowUp):
    """Something that the moderator adds. `lack` is why it is missing, or cut short."""

    reasoning: str = ""
    option: Option | None = None
    lack: str = ""


async def conclude(room: Room, scope: Scope, ended: Ended) -> BoardConclusion:
    leading = tally.leaders(room.minutes, tally.deciding_round(room.minutes))
    if not tally.has_quorum(room.minutes):
        decision = Part()
    elif len(leading) > 1:
        tie = scope / "tie"
        decision = await tie.step(Part, lambda: break_tie(room, tie, leading))
    else:
        decision = Part(option=leading[0])
    counted = tally.count(room.minutes, decision.option)
    speeches = [speech for case in room.minutes.cases().values() for speech in case]
    material = attributed(speeches, room.space(MODERATOR)), outcome(counted)
    why, then = scope / "conclusion", scope / "follow-up"
    explained, planned = await parallel(
        [
            why.step(Part, lambda: explain(room, why, *material)),
            then.step(Part, lambda: follow_up(room, then, *material)),
        ]
    )
    lacks = {decision.lack, explained.lack, planned.lack} - {""}
    conclusion = counted.model_copy(
        update={
            "reasoning": explained.reasoning,
            "risks": planned.risks,
            "actions": planned.actions,
            "warnings": report.warnings(room.minutes, room.run.language),
            "ended": "budget" if "budget" in lacks else ended,
            "degraded": bool(lacks),
        }
    )
    text = report.answer(conclusion, room.minutes.names, room.run.language)
    return conclusion.model_copy(update={"text": text})


def outcome(counted: BoardConclusion) -> str:
    lines = [f"{each.votes} for: {each.text}" for each in counted.tally if counted.votes]
    votes = tagged("votes", "\n".join(lines) or "No vote could be counted.")
    winner = counted.recommendation
    return f"{votes}\n{tagged('recommendation', winner.text)}" if winner else votes


async def break_tie(room: Room, scope: Scope, tied: list[Option]) -> Part:
    views = views_of_others(room, scope, MODERATOR)
    try:
        option, _reason = await ballot(room, scope, MODERATOR, tied, views)
    except NoAnswer as silence:
        return Part(lack=silence.cause)
    return Part(option=option)


async def explain(room: Room, scope: Scope, *material: str) -> Part:
    try:
        answer = await room.say(MODERATOR, scope, room.prompt("conclusion", *material))
    except NoAnswer as silence:
        return Part(lack=silence.cause)
    return Part(reasoning=answer.text, lack="" if answer.outcome == "success" else answer.outcome)


async def follow_up(room: Room, scope: Scope, *material: str) -> Part:
    points = several(sentence(), 1, MOST_POINTS)
    prompt, schema = room.prompt("follow_up", *material), form(risks=points, actions=points)
    try:
        given = await room.fill_in(MODERATOR, scope, prompt, FollowUp, schema)
    except NoAnswer as silence:
        return Part(lack=silence.cause)
    risks, actions = tidy(given.risks, MOST_POINTS), tidy(given.actions, MOST_POINTS)
    return Part(risks=risks, actions=actions, lack="" if risks and actions else "empty")
