"""The backups that are kept in the data folder."""

import fcntl
from pathlib import Path
from typing import Literal

from django.utils import timezone

from agentkit_site.backups import archive, guard, saving
from agentkit_site.backups.problems import Refused

Reason = Literal["backup", "before-upgrade", "before-restore", "before-move"]
AUTOMATIC_KEPT = 3


def listed(reason: str = "") -> list[Path]:
    """Newest first."""
    found = guard.folder().glob(f"{reason}*.tar.gz")
    return sorted(found, key=lambda path: path.stat().st_mtime, reverse=True)


def add(reason: Reason) -> tuple[Path, list[str]]:
    """The new file, and the notes of `saving.save`."""
    with guard.lock(guard.folder() / ".lock", fcntl.LOCK_EX, "Another backup is being made."):
        for abandoned in guard.folder().glob(f"{saving.DRAFT}*"):
            abandoned.unlink()
        moment = timezone.now().isoformat(timespec="milliseconds")[:23].replace(":", "")
        target = guard.folder() / f"{reason}-{moment}Z.tar.gz"
        return target, saving.save(target)


def schema_of(path: Path) -> str:
    try:
        with archive.reading(path) as (manifest, _):
            return str(manifest.migrations)
    except Refused:
        return path.name


def prune(reason: Reason) -> None:
    """An upgrade that keeps failing must not push out the backup from before its first try."""
    schemas: dict[str, Path] = {}
    for path in (paths := listed(reason)):
        schemas.setdefault(schema_of(path) if reason == "before-upgrade" else path.name, path)
    for path in set(paths).difference(list(schemas.values())[:AUTOMATIC_KEPT]):
        path.unlink()
