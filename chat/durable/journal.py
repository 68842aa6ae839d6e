from collections.abc import Sequence
from typing import NamedTuple, Protocol

from pydantic import JsonValue

from chat.protocol import Payload


class Parked(BaseException):
    """The run gives up its runner until a person acts. No `except Exception` can swallow it."""


class JournalMismatch(Exception):
    """A stored result is not what the code now expects at that path."""


class Decision(NamedTuple):
    approved: bool
    note: str
    edited: JsonValue = None


class Journal(Protocol):
    """Where one run keeps its finished steps and its events."""

    @property
    def pausing(self) -> bool:
        """Whether the run should park before it starts another step."""

    def recall(self, path: str) -> str | None:
        """The JSON result of a finished step."""

    async def record(
        self, path: str, result: str, events: Sequence[tuple[str, Payload]], seconds: float
    ) -> None:
        """Returns once the result and its events are committed, together."""

    def jot(self, path: str, result: str, event: Payload | None, seconds: float) -> None:
        """As `record`, but does not wait: the step is committed soon, and before any later one."""

    def emit(self, path: str, event: Payload) -> None:
        """Logs an event of a step that is still going."""

    async def decision(self, approval_id: str) -> Decision | None: ...

    async def unheard(self) -> list[str]:
        """Interventions that the run has not taken in. Empty while it replays its past."""
