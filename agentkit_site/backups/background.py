"""Runs `agentkit backup` for the console, in a process of its own."""

import fcntl
import subprocess
import sys
import threading
from pathlib import Path
from typing import IO

from agentkit_site.backups import guard
from agentkit_site.backups.problems import Refused


def report_file() -> Path:
    """What the last backup had to complain of. Its process holds a lock on this."""
    return guard.folder() / ".report"


def take(kind: int) -> IO[str] | None:
    try:
        return guard.lock(report_file(), kind, "")
    except Refused:
        return None


def start() -> None:
    """Unless one is being made."""
    if report := take(fcntl.LOCK_EX):
        report.truncate(0)
        threading.Thread(target=work, args=[report], daemon=True).start()


def work(report: IO[str]) -> None:
    command = [sys.executable, "-P", "-m", "django", "backup", "--no-color"]
    with report:
        ended = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=report)
        if ended.returncode < 0:
            report.write(f"No backup was made: it was ended by signal {-ended.returncode}.")


def last_report() -> str | None:
    """None while a backup is being made."""
    if not (held := take(fcntl.LOCK_SH)):
        return None
    with held:
        return report_file().read_text().replace("CommandError: ", "").replace("Refused: ", "")
