"""The background tasks of a process that serves readers, executes runs, or both."""

import asyncio
import contextlib
import contextvars
import logging
from collections.abc import Awaitable, Callable

from django.conf import settings

from chat import search
from chat.budgets.clerk import clerk
from chat.llm.clients import close_clients
from chat.runs import pulse
from chat.runs.host import host
from chat.runs.hub import hub
from chat.runs.modes import CHORES
from chat.runs.writer import writer

logger = logging.getLogger(__name__)

STOP_SECONDS = 8

tasks: list[asyncio.Task[None]] = []


def start(*, serves: bool, executes: bool, attached: bool = False) -> None:
    """`attached` to one command, it does nobody else's work: no schedule, webhook or sweep."""
    hub.loop = loop = asyncio.get_running_loop()
    chores: list[Callable[[], Awaitable[None]]]
    chores = [hub.poll, search.keep_up] if serves else [pulse.beat]
    if executes:
        host.loop, host.only = loop, hub.readers if attached else None
        chores += [writer.run, host.keep, *(() if attached else CHORES)]
    if settings.REDIS_URL:
        from chat.runs.relay import Relay

        relay = Relay()
        hub.relay = relay.add
        chores += [relay.send, relay.receive] if serves else [relay.send]
    tasks.extend(loop.create_task(tend(chore), context=contextvars.Context()) for chore in chores)


async def tend(chore: Callable[[], Awaitable[None]]) -> None:
    """Every run depends on these, so one that fails is logged and started again."""
    while True:
        try:
            await chore()
        except Exception:
            logger.exception("%s failed and will start again", chore.__qualname__)
            await asyncio.sleep(1)


async def stop() -> None:
    # With the database away, the runs are left for their leases to lapse.
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(STOP_SECONDS):
            await host.hand_over()
            await clerk.flush()
    for task in tasks:
        task.cancel()
    await close_clients()
