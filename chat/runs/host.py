"""Executes runs on this process's event loop, in `serve` and in a Celery worker alike."""

import asyncio
import contextvars
import logging
import time
from collections.abc import Collection, Container
from datetime import datetime

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from chat.models import Run
from chat.runs import leases, store
from chat.runs.execution import carry_out
from chat.runs.journal import RunJournal
from chat.runs.leases import Claim

logger = logging.getLogger(__name__)

# How soon a Stop from another process is noticed by a run that is writing nothing.
WATCH_SECONDS = 0.25
RENEW_WITH_SHARE_LEFT = 0.75
# Keeps the transaction short, and spreads a dead worker's runs over those that are left.
TAKEN_AT_ONCE = 100
GRACE_SECONDS = 2


class Host:
    def __init__(self) -> None:
        # None where this process takes no runs.
        self.loop: asyncio.AbstractEventLoop | None = None
        self.active: dict[RunJournal, asyncio.Task[None]] = {}
        # The only runs that it takes over. None for all.
        self.only: Container[str] | None = None

    @property
    def room(self) -> int:
        return int(settings.MAX_ACTIVE_RUNS) - len(self.active) if self.loop else 0

    def start_on_commit(self, claim: Claim) -> None:
        """For any thread. A run must not inherit the context of the request that began it."""
        if loop := self.loop:
            fresh = contextvars.Context()
            transaction.on_commit(
                lambda: loop.call_soon_threadsafe(self.start, claim, context=fresh)
            )

    def start(self, claim: Claim) -> None:
        def lost() -> None:
            if not task.cancelling():
                task.cancel()

        journal = RunJournal(claim, lost)
        task = self.active[journal] = asyncio.create_task(self.execute(claim, journal))
        task.add_done_callback(lambda _: self.active.pop(journal))

    async def execute(self, claim: Claim, journal: RunJournal) -> None:
        if await carry_out(claim, journal):
            store.submit(self.adopt, claim.run.pk)

    def abort_on_commit(self, run_id: str) -> None:
        """For any thread: drops a run that has just been ended from outside."""

        def abort() -> None:
            for journal in self.active:
                if journal.run_id == run_id:
                    journal.learn(None)

        if loop := self.loop:
            transaction.on_commit(lambda: loop.call_soon_threadsafe(abort))

    @transaction.atomic
    def adopt(self, run_id: str) -> None:
        """Takes a queued run. One that somebody has taken already is left alone."""
        queued = Run.objects.select_for_update().filter(pk=run_id, status="queued")
        for run in queued if self.room > 0 else ():
            self.start_on_commit(leases.take(run))

    def sweep(self, ours: Collection[str], now: datetime, patient: bool) -> None:
        """Takes the runs whose runner has died, and those whose message never came.

        `now` is the caller's, because this may have waited out an outage in the store's queue.
        """
        lapsed = Run.objects.filter(lease_until__isnull=False, lease_until__lt=now)
        if patient:
            lapsed = lapsed.filter(status="queued")
        orphans = [key for key in lapsed.values_list("pk", flat=True) if key not in ours]
        if self.only is not None:
            orphans = [key for key in orphans if key in self.only]
        if some := sorted(orphans)[: min(max(self.room, 0), TAKEN_AT_ONCE)]:
            with transaction.atomic():
                for run in lapsed.filter(pk__in=some).select_for_update(skip_locked=True):
                    self.start_on_commit(leases.take(run))

    async def watch(self, journals: Collection[RunJournal]) -> None:
        """Tells each run whether it is still ours, and renews the leases when one is due."""
        epochs = {journal.run_id: journal.epoch for journal in journals}
        left = min(journal.lease_until for journal in journals) - time.time()
        if left < leases.LEASE.total_seconds() * RENEW_WITH_SHARE_LEFT:
            standings, until = await store.call(leases.renew, epochs)
        else:
            standings, until = await store.call(leases.standings, epochs), 0
        for journal in journals:
            journal.learn(standings.get(journal.run_id))
            if journal.epoch >= 0:
                journal.lease_until = max(journal.lease_until, until)

    async def keep(self) -> None:
        """After an outage every lease has lapsed, so runners get a whole one to renew theirs."""
        in_touch = patient_until = timezone.now()
        while True:
            try:
                if self.active:
                    await self.watch(list(self.active))
                if (now := timezone.now()) - in_touch > leases.LEASE / 2:
                    patient_until = now + leases.LEASE
                in_touch, ours = now, {journal.run_id for journal in self.active}
                await store.call(self.sweep, ours, now, now < patient_until)
            except store.OUTAGE as error:
                logger.warning("The database is unavailable, so leases are not kept: %s", error)
                await asyncio.sleep(1)
                in_touch -= leases.LEASE
            await asyncio.sleep(WATCH_SECONDS)

    async def hand_over(self) -> None:
        """Lets steps that are nearly done finish, then queues every run for another process."""
        self.loop = None
        await store.call(lambda: None)  # runs that were being admitted have now started
        active = dict(self.active)
        for journal in active:
            journal.pausing = True
        if active:
            await asyncio.wait(active.values(), timeout=GRACE_SECONDS)
        for task in active.values():
            task.cancel()
        await asyncio.gather(*active.values(), return_exceptions=True)
        await asyncio.gather(*(journal.flush() for journal in active))
        await store.call(leases.release, {journal.run_id: journal.epoch for journal in active})


host = Host()
