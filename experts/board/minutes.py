"""What has happened in a meeting. A run in progress and the stored log fill it alike."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from chat.protocol import Intervention, Payload
from chat.protocol.board import BoardOptions, BoardSpeech, BoardStarted, BoardVote, Option

Kind = TypeVar("Kind", bound=Payload)


@dataclass
class Minutes:
    events: list[Payload] = field(default_factory=list)

    def add(self, events: Iterable[Payload]) -> None:
        self.events += events

    def each(self, kind: type[Kind], round: int | None = None) -> list[Kind]:
        found = (event for event in self.events if isinstance(event, kind))
        return [event for event in found if round in (None, getattr(event, "round", None))]

    def latest(self, kind: type[Kind]) -> Kind | None:
        return next(reversed(self.each(kind)), None)

    @property
    def started(self) -> BoardStarted:
        return self.each(BoardStarted)[-1]

    @property
    def continued(self) -> list[str]:
        """The runs before the last of these minutes."""
        return [started.continues for started in self.each(BoardStarted) if started.continues]

    @property
    def names(self) -> dict[str, str]:
        return {card.slug: card.name for card in self.started.experts}

    @property
    def options(self) -> list[Option]:
        named = self.latest(BoardOptions)
        return named.options if named else []

    @property
    def notes(self) -> list[str]:
        """All that the owner has said since giving the topic."""
        said = (
            event.note if isinstance(event, BoardStarted) else event.text
            for event in self.events
            if isinstance(event, BoardStarted | Intervention)
        )
        return [note for note in said if note]

    @property
    def last_round(self) -> int:
        return max((speech.round for speech in self.each(BoardSpeech)), default=0)

    def spoken(self, round: int | None = None) -> list[BoardSpeech]:
        return [speech for speech in self.each(BoardSpeech, round) if not speech.absent]

    def cases(self, sincere: bool = False) -> dict[str, list[BoardSpeech]]:
        """Each expert's first speech and latest, which adds only what is new. An assigned speech
        comes on top of these, since it does not say where they stand. `sincere` leaves it out."""
        said: dict[str, list[BoardSpeech]] = {}
        for speech in self.spoken():
            own = [each for each in said.get(speech.expert, []) if not each.challenger]
            if not speech.challenger:
                said[speech.expert] = [*own[:1], speech]
            elif not sincere:
                said[speech.expert] = [*own, speech]
        return said

    def votes(self, round: int) -> dict[str, str]:
        return {vote.expert: vote.option for vote in self.each(BoardVote, round) if vote.option}

    def causes(self, round: int) -> list[str]:
        """Why speeches and ballots are missing."""
        speeches, votes = self.each(BoardSpeech, round), self.each(BoardVote, round)
        return [speech.cause for speech in speeches] + [vote.cause for vote in votes]

    def met_the_cap(self, round: int) -> bool:
        return "budget" in self.causes(round)
