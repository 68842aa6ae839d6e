"""What the commands do before they start their work."""

import gc
import logging
import resource

from django.conf import settings
from django.db import connection

from agentkit_site import telemetry
from agentkit_site.backups import upgrading


def migrate() -> None:
    with upgrading.prepared() as is_behind:
        if is_behind:
            upgrading.apply()


def prepare_for_load(executes: bool) -> None:
    connection.close()
    logging.captureWarnings(settings.LOG_FORMAT == "json")
    # Each run holds two sockets, and many systems start with a limit of 256 or 1,024.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 10_240 if hard == resource.RLIM_INFINITY else hard
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
    if executes:
        import chat.llm.transport  # noqa: F401

        telemetry.start()
    if settings.REDIS_URL:
        from chat.runs.tasks import app

        app.finalize()  # or the first run would wait for Celery to load
    # What is loaded by now stays for good, and need not be scanned again.
    gc.freeze()
    gc.set_threshold(20_000, 20, 20)
