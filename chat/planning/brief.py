"""What the owner has asked for, in the message and in interventions since."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from django.utils.translation import gettext as _

from chat.durable import Scope
from chat.durable.scope import Heard
from chat.engine.agent import Agent
from chat.engine.quoting import put, shorten, tagged
from chat.engine.routing import without_mention
from chat.llm.messages import estimate_tokens
from chat.runs.history import without_tools
from chat.runs.modes import Job


def share(reader: Agent) -> int:
    """The tokens that the request gets, in a prompt that also holds tasks and results."""
    return reader.model.prompt_room // 6


class Brief:
    """An intervention is taken in once, by whichever agent listens first, and is for them all."""

    def __init__(self, job: Job, notes: Sequence[str] = ()) -> None:
        self.goal = without_mention(job.messages[-1].content, "team")
        # The goal also quotes attachments, which a tool can read whole.
        self.typed = job.run.content if job.run.attachments else self.goal
        self.earlier = without_tools(job.messages[:-1])
        self.notes = list(notes)
        self.scope, self.times_heard, self.hearing = job.scope / "heard", 0, asyncio.Lock()

    async def hear(self) -> list[str]:
        """Every note so far."""
        async with self.hearing:
            while notes := await (self.scope / str(self.times_heard + 1)).listen():
                self.notes += notes
                self.times_heard += 1
        return self.notes

    async def request(self, tokens: int, notes: Sequence[str] | None = None) -> str:
        """The request and its notes, as a model is shown them; by default with every note."""
        added = put(*(await self.hear() if notes is None else notes))
        return put(
            tagged("request", self.goal, tokens), added and tagged("user_added", added, tokens)
        )

    async def words(self, tokens: int) -> str:
        """The same untagged, for a message that holds nothing else."""
        return put(shorten(self.goal, tokens), shorten(put(*await self.hear()), tokens))

    def cut_short(self, reader: Agent) -> list[str]:
        """A note for the answer, if the request is more than its share of that agent's prompts."""
        if estimate_tokens(self.typed.encode()) <= share(reader):
            return []
        return [
            _("The request was so long that some steps saw only its start. Attach it as a file.")
        ]

    def inbox(self) -> Callable[[Scope], Awaitable[list[str]]]:
        """For one agent among several: each call gives the notes that are new to it."""
        told = 0

        async def fresh() -> Heard:
            return Heard(notes=(await self.hear())[told:])

        async def listen(scope: Scope) -> list[str]:
            nonlocal told
            # Even silence is a step: by the time of a replay, another agent may have heard more.
            notes = (await scope.step(Heard, fresh)).notes
            told += len(notes)
            return notes

        return listen
