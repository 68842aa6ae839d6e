from collections.abc import Sequence

from chat.durable.journal import Decision
from chat.protocol import Payload


class ScratchJournal:
    """For work outside a run, whose steps need not outlast it."""

    pausing = False

    def __init__(self) -> None:
        self.steps: dict[str, str] = {}

    def recall(self, path: str) -> str | None:
        return self.steps.get(path)

    async def record(
        self, path: str, result: str, events: Sequence[tuple[str, Payload]], seconds: float
    ) -> None:
        self.steps[path] = result

    def jot(self, path: str, result: str, event: Payload | None, seconds: float) -> None:
        self.steps[path] = result

    def emit(self, path: str, event: Payload) -> None:
        pass

    async def decision(self, approval_id: str) -> Decision | None:
        return None

    async def unheard(self) -> list[str]:
        return []
