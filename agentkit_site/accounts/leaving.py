"""When an account is deactivated or deleted. `sockets.py` closes what is still open."""

import asyncio

from django.db import transaction
from django.db.models import QuerySet

from agentkit_site.accounts.models import Departure, User
from chat.audit.log import record
from chat.models import Run
from chat.runs import controls, store
from chat.runs.host import host

SWEEP_SECONDS = 2


def stop(runs: QuerySet[Run]) -> None:
    controls.cancel_all(runs.filter(owner__is_active=False))


def stop_runs_of(user: User) -> None:
    stop(Run.objects.filter(owner=user))


@transaction.atomic
def delete_own(user: User) -> None:
    known_as: list[tuple[str, ...]] = [(user.email.lower(),)] if user.email else []
    known_as += user.identities.values_list("issuer", "subject")
    Departure.objects.bulk_create(Departure(digest=Departure.digest_of(*n)) for n in known_as)
    record(user, "delete", user, "own account")
    user.delete()


async def keep_sweeping() -> None:
    """For a run whose request was already in when its owner was deactivated."""
    while True:
        await asyncio.sleep(SWEEP_SECONDS)
        if host.active:
            await store.insist(stop, Run.objects.filter(lease_until__isnull=False))
