"""Keeps a restore or an upgrade apart from everything that uses the data."""

import fcntl
import functools
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from django.conf import settings

from agentkit_site.backups.problems import Refused

INTERRUPTED = "A restore was interrupted. Run `agentkit restore` again."
BUSY = "The data is being restored, moved or upgraded. Try again afterwards."


def folder() -> Path:
    return Path(settings.DATA_DIR, "backups")


def unfinished_mark() -> Path:
    """It exists for the moment in which the database and the files may not belong together."""
    return folder() / ".restore-unfinished"


def lock(path: Path, kind: int, refusal: str) -> IO[str]:
    path.parent.mkdir(mode=0o700, exist_ok=True)
    file = path.open("a")
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        raise Refused(refusal) from None
    return file


@functools.cache
def use_data() -> IO[str]:
    """For as long as this process lives: the lock dies with it."""
    held = lock(settings.DATA_DIR / "use.lock", fcntl.LOCK_SH, BUSY)
    if unfinished_mark().exists():
        raise Refused(INTERRUPTED)
    return held


@contextmanager
def upgrading() -> Iterator[None]:
    """An older version that is still running would write to tables that it does not know."""
    try:
        fcntl.flock(use_data(), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise Refused(
            f"The database needs an upgrade, and AgentKit is running on {settings.DATA_DIR}. "
            "Stop the server and its workers first."
        ) from None
    try:
        yield
    finally:
        fcntl.flock(use_data(), fcntl.LOCK_SH)


@contextmanager
def alone() -> Iterator[None]:
    refusal = f"AgentKit is running on {settings.DATA_DIR}. Stop the server and its workers first."
    with lock(settings.DATA_DIR / "use.lock", fcntl.LOCK_EX, refusal):
        yield
