"""The child process. It takes orders and reports, a line of JSON each."""

import gc
import importlib
import os
import queue
import sys
import threading
import time
from typing import get_type_hints

import django
from django.conf import settings
from django.db import connection
from django.utils import translation

from bitable import heavy
from chat.protocol import Error

PROGRESS_SECONDS = 0.25
NEEDED_APPS = (
    *("django.contrib.auth", "django.contrib.contenttypes"),
    *("agentkit_site.accounts", "chat", "chat.rights", "bitable.apps.StorageConfig"),
)


class Reporter:
    def __init__(self) -> None:
        # Whatever a library prints goes to the log instead.
        self.pipe = os.fdopen(os.dup(1), "w", encoding="utf-8")
        os.dup2(2, 1)
        self.stage, self.told = "", 0.0

    def __call__(self, report: heavy.Report) -> None:
        stage, now = report.progress.detail if report.progress else "", time.monotonic()
        if not stage or stage != self.stage or now > self.told + PROGRESS_SECONDS:
            self.stage, self.told = stage, now
            print(report.model_dump_json(), file=self.pipe, flush=True)


def listen(orders: queue.SimpleQueue[bytes]) -> None:
    for line in sys.stdin.buffer:
        orders.put(line)
    os._exit(0)  # the server is gone


def carry_out(order: heavy.Order) -> heavy.Report:
    with translation.override(order.language):
        try:
            work = getattr(importlib.import_module(order.module), order.function)
            given, *_ = get_type_hints(work).values()
            result = work(given.model_validate_json(order.argument))
            return heavy.Report(result=result.model_dump_json())
        except Exception as error:  # noqa: BLE001 - logged if unexpected, and raised in the server
            from chat.api.errors import as_refusal

            refusal = as_refusal(error)
            told = Error(code=refusal.code, message=refusal.message)
            return heavy.Report(error=told, details=refusal.details)
        finally:
            connection.close()


def main() -> None:
    os.nice(5)  # chats come first
    # Millions of cells are made and freed, none in a cycle. Garbage is collected between orders.
    gc.disable()
    sys.setswitchinterval(0.0005)  # the thread that holds the write lock must not wait long
    heavy.reporter = report = Reporter()
    orders = queue.SimpleQueue[bytes]()
    threading.Thread(target=listen, args=[orders], daemon=True).start()
    options = settings.DATABASES["default"]["OPTIONS"]
    options.pop("pool", None)
    if "init_command" in options:
        # SQLite's write lock is not held while waiting for the disk. The step that ends the
        # work is committed by the server, which does wait, and for all that came before it.
        options["init_command"] += "; PRAGMA synchronous=NORMAL"
    settings.INSTALLED_APPS = NEEDED_APPS
    django.setup()
    from bitable.schema import load_engine

    gc.freeze()
    while True:
        report(carry_out(heavy.Order.model_validate_json(orders.get())))
        gc.collect()
        load_engine()  # while idle: after an import, formulas are likely to come next


if __name__ == "__main__":
    main()
