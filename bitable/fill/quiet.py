from collections.abc import Iterator, Sequence

from chat.durable import Decision, Journal, Scope
from chat.engine.calls import announcement, places
from chat.llm.messages import Reply
from chat.protocol import Payload, Progress, ToolResult


class QuietJournal:
    """Stores one record's steps in its run's journal, and keeps their events out of the log.

    Nobody reads the words of thousands of replies, and a run's end goes through all its events.
    """

    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.paths: dict[str, None] = {}

    @property
    def pausing(self) -> bool:
        return self.journal.pausing

    def recall(self, path: str) -> str | None:
        self.paths[path] = None
        return self.journal.recall(path)

    async def record(
        self, path: str, result: str, events: Sequence[tuple[str, Payload]], seconds: float
    ) -> None:
        await self.journal.record(path, result, (), seconds)

    def jot(self, path: str, result: str, event: Payload | None, seconds: float) -> None:
        self.journal.jot(path, result, None, seconds)

    def emit(self, path: str, event: Payload) -> None:
        if isinstance(event, Progress) and event.code == "fallback_model":
            self.journal.emit(path, event)

    async def decision(self, approval_id: str) -> Decision | None:
        return None

    async def unheard(self) -> list[str]:
        return []

    def tool_events(self) -> Iterator[tuple[str, Payload]]:
        """Those that the log would have had. Read from the steps, so a replay has them too."""
        for path in self.paths:
            name, stored = path.rpartition("/")[2], self.journal.recall(path)
            if stored and name.startswith("model-"):
                calls = places(Scope(self, path), Reply.model_validate_json(stored).calls)
                yield from ((place.path, announcement(call)) for place, call in calls)
            elif stored and name.startswith("tool-"):
                yield path, ToolResult.model_validate_json(stored)
