"""Waits for erasing or retention to fall due, and only then loads them."""

import asyncio
import time
from contextlib import closing
from pkgutil import resolve_name

from django.db import connection
from django.utils import timezone

from agentkit_site.userdata.models import Erasure, Retention
from chat.runs import store

LOOK_SECONDS, HOUR = 3, 3600
# However large the index has grown, this work gets about a tenth of the time.
REST = 9


def jobs_due() -> list[str]:
    now = timezone.now()
    waiting = {
        "retention.enforce": Retention.objects.filter(due__lte=now, days__isnull=False),
        "erasing.erase": Erasure.objects.filter(due__lte=now),
    }
    return [job for job, rows in waiting.items() if rows.exists()]


def do(job: str) -> None:
    with closing(connection):
        resolve_name(f"{__package__}.{job}")()


async def keep_pruning() -> None:
    await asyncio.sleep(HOUR)
    await asyncio.to_thread(do, "retention.prune")


async def keep_up() -> None:
    spent = 0.0
    while True:
        await asyncio.sleep(max(LOOK_SECONDS, spent * REST))
        jobs, began = await store.insist(jobs_due), time.monotonic()
        for job in jobs:
            await asyncio.to_thread(do, job)
        spent = time.monotonic() - began
