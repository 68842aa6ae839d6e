"""A fill is a run of its own, which its table lists and can undo. The step waits for it."""

import asyncio
from collections.abc import Mapping
from functools import partial

from django.db import transaction
from pydantic import JsonValue

from chat.api.base import in_language
from chat.api.schemas import RunAccepted, RunDetail
from chat.durable import Parked, Scope
from chat.errors import Refusal
from chat.models import Run
from chat.runs import controls, reports, store
from chat.runs.hub import Watcher, hub
from chat.runs.starters import STARTERS
from chat.runs.starting import digest, lock_owner

POLL_SECONDS = 0.25


@transaction.atomic
def start_once(parent: Run, path: str, request: Mapping[str, JsonValue]) -> RunAccepted:
    """The key commits with the run, so that a crash before the step's record starts no second."""
    lock_owner(parent.owner)
    controls.unfinished(parent.pk)
    own = Run.objects.filter(owner_id=parent.owner_id)
    key = controls.child_key(parent.pk, digest(path))
    if not (run_id := own.filter(idempotency_key=key).values_list("pk", flat=True).first()):
        run_id = STARTERS["fill"](parent.owner, request)
        own.filter(pk=run_id).update(idempotency_key=key)
    return RunAccepted(run_id=run_id, conversation_id=None)


def ending_of(parent: Run, run_id: str) -> RunDetail | None:
    if not (run := Run.objects.filter(pk=run_id, owner_id=parent.owner_id).first()):
        raise Refusal("not_found")
    return reports.detail(run) if run.finished_at else None


async def fill(parent: Run, scope: Scope, request: Mapping[str, JsonValue]) -> RunDetail:
    start = partial(store.insist, in_language(start_once), parent, scope.path, request)
    run_id = (await scope.step(RunAccepted, start)).run_id
    # A server for one command takes over only the runs that somebody watches.
    with hub.reading(run_id, Watcher()):
        while not (ended := await store.insist(ending_of, parent, run_id)):
            if scope.journal.pausing:
                raise Parked
            await asyncio.sleep(POLL_SECONDS)
    return ended
