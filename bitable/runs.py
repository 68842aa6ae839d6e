"""Starts the runs that work on tables, and lets their writes happen exactly once."""

import asyncio
import logging
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

from django.db import connection, transaction
from django.utils import translation
from pydantic import JsonValue

from chat.api.errors import is_disk_full
from chat.durable import Scope
from chat.errors import Refusal
from chat.llm.model import Model
from chat.models import Run, Step
from chat.protocol import Shape
from chat.runs import leases, store
from chat.runs.journal import RunJournal
from chat.runs.starting import launch

logger = logging.getLogger(__name__)

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Stored = TypeVar("Stored", bound=Shape)

# Few, because each takes a connection from the pool that requests share.
threads = ThreadPoolExecutor(3, "tables")


class LeaseLost(Exception):
    """The run was stopped or taken over, so its write is rolled back."""


@transaction.atomic
def start(
    user_id: int, mode: str, options: Mapping[str, JsonValue], model: Model | None = None
) -> str:
    """The id of a new run that belongs to no conversation."""
    return launch(Run(owner_id=user_id, mode=mode, options=dict(options)), model).run_id


def is_going(run_id: str) -> bool:
    return bool(run_id) and Run.objects.filter(pk=run_id, finished_at=None).exists()


async def in_thread(
    work: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    """Keeps work on tables off the event loop, and off the thread that all runs commit on.

    It is done again after an outage, and must be safe to do twice.
    """
    language = translation.get_language()

    def call() -> Result:
        try:
            with translation.override(language):
                return work(*args, **kwargs)
        finally:
            connection.close()

    return await store.outlast(lambda: asyncio.wrap_future(threads.submit(call)))


async def once(scope: Scope, shape: type[Stored], work: Callable[[], Stored]) -> Stored:
    """A step whose `work` writes to the database. Either both are committed, or neither."""
    if (result := scope.recall(shape)) is not None:
        return result
    journal = scope.journal
    assert isinstance(journal, RunJournal)
    commit = partial(commit_step, journal.run_id, journal.epoch, scope.path, work)
    while scope.path not in journal.steps:
        try:
            journal.steps[scope.path] = await in_thread(commit)
        except LeaseLost:
            journal.learn(None)
            raise asyncio.CancelledError from None
        except store.OUTAGE as error:
            if is_disk_full(error):
                raise Refusal("storage_full") from error
            logger.warning("The database is unavailable; trying again: %s", error)
            await asyncio.sleep(1)
    return shape.model_validate_json(journal.steps[scope.path])


@transaction.atomic
def commit_step(run_id: str, epoch: int, path: str, work: Callable[[], Shape]) -> str:
    # A commit may have succeeded although its answer never came.
    if earlier := Step.objects.filter(run_id=run_id, path=path).first():
        return earlier.result
    started = time.time()
    result = work().model_dump_json()
    # Locked last, so that the run's other writes do not wait for the work.
    standing = leases.standings([run_id], lock=True).get(run_id)
    if not standing or standing.epoch != epoch:
        raise LeaseLost
    seconds = time.time() - started
    Step.objects.create(run_id=run_id, path=path, result=result, started=started, seconds=seconds)
    return result
