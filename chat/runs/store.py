"""The one thread on which runs reach the database.

It keeps its connection, and its work is done in the order asked, unless it is `urgent`. Threads
that took turns at SQLite's write lock would mostly sleep.
"""

import asyncio
import logging
from collections import deque
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Generic, ParamSpec, TypeVar, cast

from django.db import InterfaceError, InternalError, OperationalError, connection, transaction

log = logging.getLogger(__name__)

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# The database is away, full or read-only. None is the fault of what was being written.
OUTAGE = (OperationalError, InterfaceError, InternalError)
MOST_IN_ONE_COMMIT = 16
RETRY_PAUSES = (0.5, 1, 2, 4)


class Job(Generic[Result]):
    def __init__(self, work: Callable[[], Result]) -> None:
        self.work, self.future = work, Future[Result]()

    def do(self) -> Callable[[], None]:
        """Gives the function that tells the caller, for when the work has been committed."""
        try:
            return partial(self.future.set_result, self.work())
        except Exception as error:  # noqa: BLE001 - the caller gets it
            return partial(self.future.set_exception, error)


thread = ThreadPoolExecutor(1, "store")
waiting: deque[Job[object]] = deque()
# Work that goes first, so that a burst of new runs does not hold up the text of those under way.
urgent: set[object] = set()


def work_off() -> None:
    """On SQLite, jobs that waited together share one commit, and so one wait for the disk.

    On PostgreSQL they would hold one another's row locks, in no fixed order.
    """
    most = MOST_IN_ONE_COMMIT if connection.vendor == "sqlite" else 1
    taken = [waiting.popleft() for _ in range(min(most, len(waiting)))]
    jobs = [job for job in taken if job.future.set_running_or_notify_cancel()]
    answers = together(jobs) if len(jobs) > 1 else [job.do() for job in jobs]
    for answer in answers:
        answer()
    if connection.errors_occurred:
        connection.errors_occurred = False
        connection.close()


def together(jobs: list[Job[object]]) -> list[Callable[[], None]]:
    answers: list[Callable[[], None]] = []
    try:
        with transaction.atomic():
            for job in jobs:
                answers.append(job.do())
                # On a full or failing disk, SQLite rolls back by itself, all jobs' work alike.
                if connection.needs_rollback or not connection.connection.in_transaction:
                    raise OperationalError("a shared transaction was lost")
    except Exception as error:  # noqa: BLE001 - the callers get it
        lost = [partial(job.future.set_exception, error) for job in jobs[: len(answers)]]
        return [*lost, *(job.do() for job in jobs[len(answers) :])]
    return answers


def submit(
    work: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Future[Result]:
    job = Job(partial(work, *args, **kwargs))
    (waiting.appendleft if work in urgent else waiting.append)(cast(Job[object], job))
    thread.submit(work_off)
    return job.future


async def call(
    work: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    return await asyncio.wrap_future(submit(work, *args, **kwargs))


async def insist(
    work: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    """As `call`, but outlasts an outage. The work must be safe to do twice."""
    pause = 0.1
    while True:
        try:
            return await call(work, *args, **kwargs)
        except OUTAGE as error:
            log.warning("The database is unavailable; trying again: %s", error)
            await asyncio.sleep(pause := min(pause * 2, 2))


async def outlast(attempt: Callable[[], Awaitable[Result]]) -> Result:
    """As `insist`, for work on other threads. An error that stays while the database answers
    is the work's own, and is raised."""
    for pause in RETRY_PAUSES:
        try:
            return await attempt()
        except OUTAGE as error:
            log.warning("A query failed; trying again: %s", error)
        await back_after(pause)
    return await attempt()


async def back_after(seconds: float) -> None:
    """Waits that long, and then until the database answers."""
    await asyncio.sleep(seconds)
    await insist(ping)


def ping() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
