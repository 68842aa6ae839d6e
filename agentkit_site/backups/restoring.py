"""Replaces all data with a backup's. Nothing is touched until all of it has been found good."""

import itertools
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.db import connection

from agentkit_site.backups import archive, files, guard, holding, loading, pairing, shelf
from agentkit_site.backups.problems import Refused
from bitable.storage.sql import on_sqlite
from chat.audit.log import record
from chat.audit.models import Action
from chat.tools.folders import remove


class Restored(NamedTuple):
    manifest: archive.Manifest
    paused_runs: int
    # A backup of what was there.
    replaced: Path | None


def restore(source: Path, overwrite: bool) -> Restored:
    with guard.alone(), archive.reading(source) as (manifest, members):
        if any(map(source.resolve().is_relative_to, files.contents(settings.DATA_DIR))):
            raise Refused(f"A restore would remove {source}. Move it to {guard.folder()}.")
        loading.check_unused()
        loading.check_known(manifest)
        replaced = None
        if not guard.unfinished_mark().exists() and holds_data():
            if not overwrite:
                raise Refused(
                    f"{settings.DATA_DIR} or its database holds data. "
                    "To back that up and replace it, add --overwrite."
                )
            replaced, _ = shelf.add("before-restore")
        with staging() as stage:
            paused = load(manifest, members, stage)
            switch(stage)
    if replaced and source not in shelf.listed("before-restore"):
        shelf.prune("before-restore")
    return Restored(manifest, paused, replaced)


def holds_data() -> bool:
    """A server that was started, but that nobody has used, does not."""
    unused = ("secret_key", *files.REBUILT)
    has_files = any(path.name not in unused for path in files.contents(settings.DATA_DIR))
    return has_files or pairing.has_users()


@contextmanager
def staging() -> Iterator[Path]:
    remove(stage := guard.folder() / ".restoring")
    guard.folder().mkdir(mode=0o700, exist_ok=True)
    for part in ("new", "old"):
        (stage / part).mkdir(parents=True)
    try:
        yield stage
    finally:
        remove(stage)


def load(manifest: archive.Manifest, members: Iterator[archive.Member], stage: Path) -> int:
    for member in members:
        if not member.info.name.startswith(archive.FILES):
            members = itertools.chain([member], members)
            break
        files.unpack(member, stage / "new")
    # Migrations may open what is sealed.
    settings.SECRET_KEY = (stage / "new" / "secret_key").read_text().strip()
    with new_database(stage):
        loading.load(manifest, members)
        record(None, Action.ACT, detail=f"restored the backup of {manifest.time}")
        holding.skip_missed_schedules()
        return holding.hold_runs()


@contextmanager
def new_database(stage: Path) -> Iterator[None]:
    """SQLite's is a file beside the old one. PostgreSQL's replaces the old in one transaction."""
    if on_sqlite():
        live = connection.settings_dict["NAME"]
        connection.close()
        connection.settings_dict["NAME"] = stage / "database"
        try:
            yield
        finally:
            connection.close()
            connection.settings_dict["NAME"] = live
        mark_unfinished()
    else:
        with loading.emptied_postgresql():
            yield
            mark_unfinished()


def mark_unfinished() -> None:
    guard.unfinished_mark().touch()
    os.sync()


def switch(stage: Path) -> None:
    for old in files.contents(settings.DATA_DIR):
        old.rename(stage / "old" / old.name)
    for new in files.contents(stage / "new"):
        new.rename(settings.DATA_DIR / new.name)
    if on_sqlite():
        live = Path(connection.settings_dict["NAME"])
        for suffix in ("", "-wal", "-shm"):
            Path(f"{live}{suffix}").unlink(missing_ok=True)
        shutil.move(stage / "database", live)
    pairing.remember()
    os.sync()
    guard.unfinished_mark().unlink()
