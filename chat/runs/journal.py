"""The journal of a run that this process owns, kept in the database."""

import asyncio
import time
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath

from chat.durable import Decision
from chat.llm.usage import Attempt
from chat.models import Approval, Intervention
from chat.protocol import Payload, Text
from chat.runs import sql, store
from chat.runs.leases import Claim, Standing
from chat.runs.log import Row, text_data
from chat.runs.writer import Batch, writer


class RunJournal:
    """`lost` is called on finding that somebody else has taken, ended or deleted the run."""

    def __init__(self, claim: Claim, lost: Callable[[], object]) -> None:
        run = claim.run
        self.run_id, self.epoch, self.seq, self.lost = run.pk, run.epoch, claim.seq, lost
        self.steps = claim.steps
        self.pausing, self.interventions = run.pausing, run.interventions_sent
        self.heard, self.lease_until = claim.heard, claim.lease_until
        self.unreplayed = set(self.steps)
        # Approvals that were asked for and have no decision.
        self.undecided: set[str] = set()
        self.speaking: set[tuple[str, str]] = set()
        self.texts: dict[tuple[str, str, int], list[str]] = {}
        self.events: list[Row] = []
        self.new_steps: list[Sequence[sql.Value]] = []
        self.attempts: list[Attempt] = []
        self.waiters: list[asyncio.Future[None]] = []

    def recall(self, path: str) -> str | None:
        if path in self.steps:
            self.unreplayed.discard(path)
        return self.steps.get(path)

    async def record(
        self, path: str, result: str, events: Sequence[tuple[str, Payload]], seconds: float
    ) -> None:
        for event in events:
            self.add(*event)
        self.keep(path, result, seconds)
        await self.flush()
        await self.held()

    def jot(self, path: str, result: str, event: Payload | None, seconds: float) -> None:
        if event:
            self.add(path, event)
        self.keep(path, result, seconds)
        writer.soon(self)

    def keep(self, path: str, result: str, seconds: float) -> None:
        self.steps[path] = result
        self.new_steps.append((self.run_id, path, result, time.time() - seconds, seconds))

    async def held(self) -> None:
        """A process that was frozen must not act until the host has renewed or lost the lease."""
        while time.time() > self.lease_until:
            await asyncio.sleep(0.05)

    def emit(self, path: str, event: Payload) -> None:
        if not isinstance(event, Text):
            self.add(path, event)
            writer.now(self)
        elif pieces := self.texts.get(key := (event.type, path, event.attempt)):
            pieces.append(event.text)
        else:
            self.texts[key] = [event.text]
            first = key[:2] not in self.speaking
            self.speaking.add(key[:2])
            (writer.now if first else writer.soon)(self)

    def report(self, attempt: Attempt) -> None:
        self.attempts.append(attempt)
        writer.soon(self)

    async def decision(self, approval_id: str) -> Decision | None:
        decided = Approval.objects.filter(run_id=self.run_id, key=approval_id)
        if found := await store.insist(decided.values_list("approved", "note", "edited").first):
            self.undecided.discard(approval_id)
            return Decision(*found)
        self.undecided.add(approval_id)
        return None

    async def unheard(self) -> list[str]:
        if self.heard >= self.interventions or self.replaying:
            return []
        sent = Intervention.objects.filter(run_id=self.run_id).values_list("content", flat=True)
        notes = await store.insist(lambda: list(sent[self.heard :]))
        self.heard += len(notes)
        return notes

    @property
    def replaying(self) -> bool:
        """Whether a finished model turn lies ahead. Those inside a finished step are skipped."""
        replayed = self.steps.keys() - self.unreplayed
        return any(
            path.name.startswith("model-") and replayed.isdisjoint(map(str, path.parents))
            for path in map(PurePosixPath, self.unreplayed)
        )

    def add(self, path: str, event: Payload) -> None:
        self.number_texts()
        self.seq += 1
        self.events.append(Row.of(self.run_id, self.seq, path, event))

    def number_texts(self) -> None:
        for (kind, path, attempt), pieces in self.texts.items():
            self.seq += 1
            self.events.append(
                Row(self.run_id, self.seq, kind, path, text_data("".join(pieces), attempt))
            )
        self.texts = {}

    async def flush(self) -> None:
        self.waiters.append(committed := asyncio.get_running_loop().create_future())
        writer.now(self)
        await committed

    def drain(self) -> Batch:
        self.number_texts()
        waiters, self.waiters = self.waiters, []

        def done(standing: Standing | None) -> None:
            self.learn(standing)
            for waiter in waiters:
                if not waiter.done():
                    waiter.set_result(None)

        calls = [self.call_row(attempt) for attempt in self.attempts]
        batch = Batch(self.run_id, self.epoch, done, self.events, self.new_steps, calls)
        self.events, self.new_steps, self.attempts = [], [], []
        return batch

    def learn(self, standing: Standing | None) -> None:
        if standing and standing.epoch == self.epoch:
            self.pausing = self.pausing or bool(standing.pausing)
            self.interventions = standing.interventions
        else:
            # Nothing more may be written, least of all after a batch that was not stored.
            self.epoch = -1
            self.lost()

    def call_row(self, call: Attempt) -> Sequence[sql.Value]:
        return (
            *(self.run_id, call.path, call.number, call.model, call.started, call.status),
            *(call.prompt_tokens, call.completion_tokens, call.cached_tokens),
            *(call.cost, call.estimated, call.seconds),
        )
