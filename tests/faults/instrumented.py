"""The `agentkit` command, with tools that count their calls and traps in its database queries."""

import asyncio
import json
import os
import signal
import sys
import time
from datetime import timedelta

import django
from django.conf import settings
from django.db import OperationalError, transaction
from django.db.backends.signals import connection_created

from agentkit_site.cli import main
from chat.tools.registry import TOOLS
from chat.tools.tool import tool


def enter_in_ledger(name):
    with (settings.DATA_DIR / "ledger").open("a") as ledger:
        ledger.write(f"{name}\n")


@tool("write", confined=True)
def send(name: str, before: float = 0, after: float = 0) -> str:
    """Has a side effect, with so many seconds on either side of it."""
    if before:
        time.sleep(before)
    enter_in_ledger(name)
    time.sleep(after)
    return f"Sent {name}."


async def held(name):
    enter_in_ledger(name)
    while not (settings.DATA_DIR / "gate-open").exists():
        await asyncio.sleep(0.02)
    return f"Done with {name}."


@tool("write", confined=True)
async def send_and_hold(name: str) -> str:
    """Has a side effect, and returns once the gate is open."""
    return await held(name)


@tool("read")
async def look_and_hold(name: str) -> str:
    """Is safe to repeat, and returns once the gate is open."""
    return await held(name)


def freeze():
    signal.raise_signal(signal.SIGSTOP)


def break_connection():
    raise OperationalError("the connection broke")


TRAPS = {
    "freeze in the transaction": freeze,
    "freeze after the commit": lambda: transaction.on_commit(freeze),
    "lose the acknowledgement": lambda: transaction.on_commit(break_connection),
    "break a read": break_connection,
}


def spring_trap(execute, sql, parameters, many, context):
    """The trap goes off once, in the first process to insert or look for its text."""
    result = execute(sql, parameters, many, context)
    file = settings.DATA_DIR / "trap"
    try:
        action, text = json.loads(file.read_text())
        verb = "SELECT" if action == "break a read" else "INSERT"
        if sql.startswith(verb) and text in str(parameters):
            file.unlink()
            TRAPS[action]()
    except FileNotFoundError:
        pass
    return result


def set_traps(connection, **details):
    connection.execute_wrappers[:] = [spring_trap]


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "agentkit_site.settings"
    django.setup()
    TOOLS.extend([send, send_and_hold, look_and_hold])
    connection_created.connect(set_traps)
    if seconds := os.environ.get("LEASE_SECONDS"):
        from chat.runs import leases
        from chat.webhooks import queue

        leases.LEASE = queue.CLAIM = timedelta(seconds=float(seconds))
    if (seconds := os.environ.get("STALLED_READER_SECONDS")) and sys.argv[1] == "serve":
        from agentkit_site import server

        server.STALLED_READER_SECONDS = float(seconds)
    main()
