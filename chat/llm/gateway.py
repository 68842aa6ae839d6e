"""The one door to models: retries, fallback, usage and caps."""

import asyncio
import logging
import random
import time
from collections import ChainMap, Counter
from collections.abc import (
    AsyncGenerator,
    AsyncIterator,
    Awaitable,
    Callable,
    MutableMapping,
    Sequence,
)
from contextlib import aclosing, asynccontextmanager

from chat import watching
from chat.llm.assembler import Assembler
from chat.llm.counts import Counts
from chat.llm.errors import ModelError
from chat.llm.markup import Tags
from chat.llm.messages import Reply
from chat.llm.model import Model
from chat.llm.request import Dialect, Request
from chat.llm.responses import ResponseAssembler
from chat.llm.usage import Attempt, Budget, BudgetSpent, Reservation
from chat.protocol import Progress, Thinking, Token

log = logging.getLogger(__name__)

LONGEST_WAIT = 6
# The provider had taken the request, and may charge for it.
BROKEN_OFF = ("provider_cut", "provider_stalled")

Piece = Token | Thinking | Progress | Reply

# What each model has been seen to refuse, so that it is refused once in a process.
dialects: dict[Model, Dialect] = {}


async def allow_any(name: str) -> bool:
    return True


class Gateway:
    """The model calls of one run.

    `report` hears of each attempt as it starts and as it ends. `cleared` is awaited before each.
    """

    def __init__(
        self,
        report: Callable[[Attempt], None] = lambda attempt: None,
        budget: Budget | None = None,
        attempts: Sequence[str] = (),
        cleared: Callable[[], Awaitable[None]] | None = None,
    ) -> None:
        self.report, self.budget, self.cleared = report, budget or Budget(), cleared
        self.attempts, self.counts = Counter(attempts), Counts()
        self.given_up: set[str] = set()
        self.dialects: MutableMapping[Model, Dialect] = dialects
        # Whether the run's owner may chat with the model of that id.
        self.allows: Callable[[str], Awaitable[bool]] = allow_any

    def answering(self, model: Model) -> Model:
        """Once a model has failed for good, its fallback takes the rest of the run."""
        return model.fallback if model.fallback and model.id in self.given_up else model

    def keep_refusals_apart(self) -> None:
        """Where a client wrote the tools or the schema, a refusal may say nothing of the model."""
        self.dialects = ChainMap({}, dialects)

    def dialect_of(self, model: Model) -> Dialect:
        preset = model.preset
        return self.dialects.get(model) or Dialect(
            preset.output_limit_field, model.native_tools, model.vision and preset.vision
        )

    def sees(self, model: Model) -> bool:
        return self.dialect_of(self.answering(model)).vision

    async def stream(
        self, path: str, model: Model, request: Request
    ) -> AsyncGenerator[Piece, None]:
        """Text as it arrives, then the reply. Text of a later attempt replaces the earlier.

        Raises `no_vision` where the request can be answered only without its images.
        """
        model, failures = self.answering(model), 0
        if not await self.allows(model.id):
            raise ModelError("not_permitted", model.id)
        dialect = self.dialect_of(model)
        while True:
            if not dialect.vision and request.has_images:
                raise ModelError("no_vision")
            try:
                async with aclosing(
                    self.attempt(path, model, dialect, request, failures)
                ) as pieces:
                    async for piece in pieces:
                        yield piece
                return
            except ModelError as error:
                log_failure(model, error)
                if (simpler := dialect.without(error, request)) != dialect:
                    dialect = simpler
                    # Another model's tool turns are this conversation's trouble, not the model's.
                    if error.complaint != "history":
                        self.dialects[model] = dialect
                elif error.retryable and (failures := failures + 1) < model.preset.attempts:
                    yield Progress(code="retrying", detail=error.code)
                    await back_off(error, failures)
                elif error.code == "provider_refused" and request.has_images:
                    # Servers have many ways to say so, and may also object to one image.
                    raise ModelError("no_vision") from error
                elif model.fallback and error.code != "context_overflow":
                    if not await self.allows(model.fallback.id):
                        raise
                    self.given_up.add(model.id)
                    model, failures = model.fallback, 0
                    dialect = self.dialect_of(model)
                    yield Progress(code="fallback_model", detail=model.id)
                else:
                    raise

    async def attempt(
        self, path: str, model: Model, dialect: Dialect, request: Request, failures: int
    ) -> AsyncGenerator[Piece, None]:
        from chat.llm.transport import stream_events  # the SDK takes half a second to load

        if model.preset.truncates and request.tokens > model.context_size:
            raise ModelError("context_overflow")
        tags: Tags = "stray" if dialect.native_tools else "asked"
        reader = ResponseAssembler if dialect.responses else Assembler
        assembler = reader(tags if request.preamble.tools else "none", model.longest_text)
        # A model that only pauses for long must get through in the end.
        patience = model.stall_seconds * (10 if model.preset.slow else 2**failures)
        room = Reservation(model, self.counts.most(model, dialect, request), model.reply_room)
        async with self.metered(path, room) as attempt:
            number, granted = attempt.number, room.output if room.tightest else None
            body = dialect.encode(model.id, request, granted or model.output_limit)
            status = "interrupted"
            try:
                async with aclosing(stream_events(model, body, patience, assembler)) as reads:
                    async for events in reads:
                        try:
                            assembler.feed(events, granted)
                        finally:  # the words before an error are kept too
                            for piece in assembler.fresh(number):
                                yield piece
                        if assembler.overran:
                            break
                reply, status = assembler.reply(), "ok"
            except ModelError as error:
                # The connection failed, but after the reply's end.
                if not (assembler.finished and error.code in BROKEN_OFF):
                    status = error.code
                    raise
                reply, status = assembler.reply(), "ok"
            finally:
                measure(attempt, status, assembler, granted)
        if not attempt.estimated:
            self.counts.learn(model, dialect, request, attempt.prompt_tokens)
        for piece in assembler.fresh(number):
            yield piece
        # Even a reply without words must replace those of a failed attempt.
        if number > 1 and not reply.text:
            yield Token(text="", attempt=number)
        if room.tightest and room.output < model.reply_room and assembler.finish_reason == "length":
            room.tightest.tell()
            reply = reply.model_copy(update={"cut": "budget"})
        yield reply

    @asynccontextmanager
    async def metered(self, path: str, reservation: Reservation) -> AsyncIterator[Attempt]:
        """Reserves for one request, and settles by the figures that are left in the attempt."""
        attempt, model = None, reservation.model
        try:
            await self.budget.reserve(reservation)
            if self.cleared:
                await self.cleared()
            self.attempts[path] += 1
            attempt = Attempt(path, self.attempts[path], model.id, reservation.prompt)
            self.report(attempt)
            yield attempt
        except BudgetSpent:
            if reservation.tightest:
                reservation.tightest.tell()
            raise
        finally:
            if attempt:
                attempt.seconds = time.time() - attempt.started
                attempt.price(model.prices)
                watching.model_called(model, attempt, embeds=not reservation.output)
                self.report(attempt)
            await self.budget.settle(reservation, attempt)


def log_failure(model: Model, error: ModelError) -> None:
    detail = error.detail.replace(model.api_key or "\0", "[key]")
    log.warning("Model %s failed: %s: %.500s", model.id, error.code, detail)


async def back_off(error: ModelError, failures: int) -> None:
    usual = 4 ** (failures - 1) * random.uniform(0.4, 0.6)
    await asyncio.sleep(min(error.retry_after or usual, LONGEST_WAIT))


def measure(attempt: Attempt, status: str, assembler: Assembler, granted: int | None) -> None:
    attempt.status = status
    if assembler.usage and assembler.usage.prompt_tokens:
        attempt.take(assembler.usage)
    elif assembler.output_tokens or status in ("ok", "interrupted", *BROKEN_OFF):
        attempt.completion_tokens = min(assembler.output_tokens, granted or assembler.output_tokens)
    else:
        # Providers do not charge for a request that they refuse.
        attempt.prompt_tokens, attempt.estimated = 0, False
