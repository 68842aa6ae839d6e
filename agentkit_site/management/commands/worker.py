import asyncio
import functools
import os
import signal
import sys
import threading
from argparse import ArgumentParser
from concurrent.futures import Future

import uvloop
from django.conf import settings
from django.core.management import BaseCommand, CommandError

from agentkit_site import startup
from chat.runs import pulse, runtime


class Command(BaseCommand):
    help = "Executes runs as a Celery worker, and takes over those of workers that have died."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--check", action="store_true", help="only test that a worker on this host is well"
        )

    def handle(self, *, check: bool, **options: object) -> None:
        if not settings.REDIS_URL:
            raise CommandError("A worker needs REDIS_URL. Without it, `serve` executes the runs.")
        if not check:
            self.work()
        elif not pulse.is_recent():
            raise CommandError("No worker on this host has reached the database lately.")

    def work(self) -> None:
        from celery.signals import worker_shutting_down

        from chat.runs.tasks import app

        startup.migrate()
        startup.prepare_for_load(executes=True)
        loop = uvloop.new_event_loop()

        @functools.cache
        def hand_over() -> Future[None]:
            return asyncio.run_coroutine_threadsafe(runtime.stop(), loop)

        # Not only afterwards: with Redis away, Celery is slow to stop.
        worker_shutting_down.connect(lambda **details: hand_over(), weak=False)
        signal.signal(signal.SIGTERM, lambda *details: sys.exit())  # until Celery sets its own
        os.environ["CELERY_SKIP_CHECKS"] = "1"  # Django's checks would load every view
        worker = app.Worker(
            pool="threads",
            concurrency=4,
            quiet=True,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        )
        loop.call_soon(lambda: runtime.start(serves=False, executes=True))
        threading.Thread(target=loop.run_forever, name="runs", daemon=True).start()
        try:
            self.stdout.write("The worker is taking runs.")
            self.stdout.flush()
            worker.start()
        finally:
            hand_over().result()
