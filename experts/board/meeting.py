"""The order of a board meeting (私董会).

Most of what a debate gains comes from independent first opinions and a vote. So the first round
and its ballot are blind, later rounds are anonymous, and code does the counting.
"""

from collections.abc import Awaitable
from functools import partial

from chat.durable import Scope, parallel
from chat.engine.routing import mentioned, without_mention
from chat.errors import MESSAGES
from chat.protocol import Intervention, Outcome, Payload
from chat.protocol.board import (
    BoardOptions,
    BoardReply,
    BoardSpeech,
    BoardStarted,
    BoardVote,
    Ended,
    RoundSummary,
    SingleAnswer,
)
from chat.runs import store
from chat.runs.ending import Ending
from chat.runs.modes import Job
from experts.board import archive, report, tally
from experts.board.concluding import conclude
from experts.board.handouts import background, has_files
from experts.board.minutes import Minutes
from experts.board.options import Options
from experts.board.room import Room
from experts.board.seating import clarify, seat
from experts.board.speaking import answer_alone, reply, speak, sum_up
from experts.board.voting import name_options, vote
from experts.roster.cast import Cast


async def convene(job: Job) -> Ending:
    scope, room = job.scope, await open_room(job)
    note: str | None = ""
    if room.options.continues:
        note = without_mention(job.run.content, "board").strip()
    elif room.options.clarify and not job.run.unattended:
        note = await clarify(room, scope / "clarify")
    seating = scope / "seating"
    room.minutes.add([await seating.step(BoardStarted, partial(seat, room, seating, note))])
    ending, *_beside = await parallel([hold(room, scope), compare(room, scope / "single")])
    assert ending
    return ending


async def open_room(job: Job) -> Room:
    options = Options.model_validate(job.run.options)
    cast = await Cast.of(job, only=options.experts)
    topic, minutes, held = without_mention(job.run.content, "board"), Minutes(), []
    if options.continues:
        minutes = await store.insist(archive.minutes_of, options.continues)
        topic, held = minutes.started.topic, [*minutes.continued, options.continues]
    earlier, files = await background(job, held), await has_files(job.run, options)
    return Room(job.run, options, cast, topic, earlier, files, minutes)


async def compare(room: Room, scope: Scope) -> None:
    if room.options.compare:
        await scope.step(SingleAnswer, partial(answer_alone, room, scope))


async def hold(room: Room, scope: Scope) -> Ending:
    minutes = room.minutes
    ended = await hold_rounds(room, scope)
    nobody_spoke = not minutes.spoken(minutes.started.first_round)
    if nobody_spoke or (ended == "budget" and not tally.deciding_round(minutes)):
        return without_conclusion(minutes, ended)
    conclusion = await conclude(room, scope, ended)
    if not (conclusion.votes or conclusion.reasoning):
        return without_conclusion(minutes, conclusion.ended)
    await (scope / "conclusion").announce("given", conclusion)
    outcome: Outcome = "budget" if conclusion.ended == "budget" else "success"
    return Ending(outcome, conclusion.text, conclusion.model_dump())


def without_conclusion(minutes: Minutes, ended: Ended) -> Ending:
    round = minutes.last_round
    if ended == "budget":
        summary = "".join(each.text for each in minutes.each(RoundSummary, round))
        return Ending("budget", summary or report.speeches_alone(minutes))
    if "deadline" in minutes.causes(round):
        return Ending("error", error_code="provider_stalled")
    error = next((cause for cause in minutes.causes(round) if cause in MESSAGES), "")
    return Ending("error" if error else "empty_fallback", error_code=error)


async def hold_rounds(room: Room, scope: Scope) -> Ended:
    minutes, started = room.minutes, room.minutes.started
    for round in range(started.first_round, started.rounds + 1):
        seats = [(scope / f"round-{round}" / card.slug, card) for card in started.experts]
        speeches = [at.step(BoardSpeech, partial(speak, room, at, c, round)) for at, c in seats]
        minutes.add(await parallel(speeches))
        if minutes.met_the_cap(round):
            return "budget"
        if not minutes.spoken(round):
            return "absent"
        await listen(room, scope / f"reply-{round}-1")
        minutes.add(await close_round(room, scope, round))
        if minutes.met_the_cap(round):
            return "budget"
        heard = await listen(room, scope / f"reply-{round}-2")
        if 1 < round < started.rounds and not heard and tally.settled(minutes, round):
            return "settled"
    return "rounds"


async def close_round(room: Room, scope: Scope, round: int) -> list[Payload]:
    """The vote is taken while the moderator sums up, and so costs no time of its own."""

    async def summary() -> list[Payload]:
        at = scope / f"round-{round}" / "moderator"
        return [await at.step(RoundSummary, partial(sum_up, room, at, round))]

    async def votes() -> list[Payload]:
        if round == room.minutes.started.first_round:
            at = scope / "options"
            room.minutes.add([await at.step(BoardOptions, partial(name_options, room, at))])
        voters = [speech.expert for speech in room.minutes.spoken(round)]
        booths = [(scope / f"vote-{round}" / slug, slug) for slug in voters]
        ballots: list[Awaitable[Payload]] = [
            at.step(BoardVote, partial(vote, room, at, slug, round)) for at, slug in booths
        ]
        return await parallel(ballots)

    return [event for events in await parallel([votes(), summary()]) for event in events]


async def listen(room: Room, scope: Scope) -> bool:
    """Everybody hears the owner, and an expert addressed as `@slug` answers."""
    notes = await scope.listen()
    room.minutes.add(Intervention(text=note) for note in notes)
    for slug in room.minutes.names:
        if questions := [without_mention(note, slug) for note in notes if mentioned(note) == slug]:
            at = scope / slug
            answer = partial(reply, room, at, slug, "\n".join(questions))
            room.minutes.add([await at.step(BoardReply, answer)])
    return bool(notes)
