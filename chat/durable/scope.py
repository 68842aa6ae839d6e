from __future__ import annotations

import hashlib
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from pydantic import JsonValue, ValidationError
from pydantic_core import to_json

from chat.durable.journal import Journal, JournalMismatch, Parked
from chat.protocol import (
    ApprovalReason,
    ApprovalRequested,
    ApprovalResolved,
    Intervention,
    Payload,
    Shape,
)

Result = TypeVar("Result", bound=Shape)


class Heard(Shape):
    notes: list[str] = []


@dataclass(frozen=True)
class Scope:
    """A place in a run, such as `round-2/cfo`.

    Steps are keyed by path and never by a counter, so parallel branches replay alike.
    """

    journal: Journal
    path: str = ""

    def __truediv__(self, name: str) -> Scope:
        return type(self)(self.journal, f"{self.path}/{name}" if self.path else name)

    async def step(self, shape: type[Result], work: Callable[[], Awaitable[Result]]) -> Result:
        """Does `work` unless it was done before. A result that is an event is also logged."""
        if (result := self.recall(shape)) is None:
            started = time.monotonic()
            result = await work()
            events = [(self.path, result)] if isinstance(result, Payload) else []
            await self.record(result, events, time.monotonic() - started)
        return result

    @property
    def finished(self) -> bool:
        return self.journal.recall(self.path) is not None

    def recall(self, shape: type[Result]) -> Result | None:
        """The first half of `step`. A pause takes effect here, before any new work."""
        if (stored := self.journal.recall(self.path)) is None:
            if self.journal.pausing:
                raise Parked
            return None
        try:
            return shape.model_validate_json(stored)
        except ValidationError as error:
            raise JournalMismatch(self.path) from error

    async def record(
        self,
        result: Shape | None = None,
        events: Sequence[tuple[str, Payload]] = (),
        seconds: float = 0,
    ) -> None:
        """The second half of `step`, for work that streams or has several events."""
        stored = result.model_dump_json(exclude_defaults=True) if result else "{}"
        await self.journal.record(self.path, stored, events, seconds)

    def jot(self, result: Payload, seconds: float) -> None:
        """As `record`, for work that costs less to do again than to wait for the disk."""
        self.journal.jot(self.path, result.model_dump_json(exclude_defaults=True), result, seconds)

    def emit(self, event: Payload) -> None:
        self.journal.emit(self.path, event)

    async def announce(self, key: str, event: Payload) -> None:
        """Logs an event here once, whatever is replayed."""
        if not (mark := self / key).finished:
            await mark.record(events=[(self.path, event)])

    async def wait(
        self, key: str, reason: ApprovalReason, name: str | None = None, arguments: JsonValue = None
    ) -> ApprovalResolved:
        """A person's decision. Until there is one, the run is parked and holds no runner."""
        # The id covers what was shown, so a decision can never pass for other arguments.
        shown = to_json([self.path, key, name, arguments])
        approval_id = hashlib.sha256(shown).hexdigest()[:24]
        answer = self / f"answer-{approval_id}"
        if resolved := answer.recall(ApprovalResolved):
            return resolved
        request = ApprovalRequested(
            approval_id=approval_id, reason=reason, name=name, arguments=arguments
        )
        await self.announce(f"ask-{approval_id}", request)
        if (decision := await self.journal.decision(approval_id)) is None:
            raise Parked
        resolved = ApprovalResolved(approval_id=approval_id, reason=reason, **decision._asdict())
        await answer.record(resolved, [(self.path, resolved)])
        return resolved

    async def listen(self) -> list[str]:
        """What the owner has said since the run last listened. Silence costs no step."""
        if self.finished and (heard := self.recall(Heard)):
            return heard.notes
        if notes := await self.journal.unheard():
            events = [(self.path, Intervention(text=note)) for note in notes]
            await self.record(Heard(notes=notes), events)
        return notes
