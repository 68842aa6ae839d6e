"""Makes a backup, while the server goes on reading and writing."""

import itertools
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from agentkit_site.backups import archive, files, tables
from agentkit_site.backups.problems import Refused
from agentkit_site.backups.tables import fetch, quoted
from bitable.storage.ddl import PREFIXES
from bitable.storage.sql import on_sqlite

PART_CHARACTERS, MOST_ROWS = 2**20, 500
DRAFT = ".unfinished-backup-"


def applied_migrations() -> list[tuple[str, str]]:
    return sorted(MigrationRecorder(connection).applied_migrations())


def save(target: Path) -> list[str]:
    """The file appears whole or not at all. Gives notes on what could not be saved as it is."""
    manifest = archive.Manifest(created=timezone.now(), migrations=applied_migrations())
    with tempfile.NamedTemporaryFile(dir=target.parent, prefix=DRAFT) as draft:
        notes = write(draft, manifest)
        draft.flush()
        os.fsync(draft.fileno())
        Path(draft.name).replace(target)
        Path(draft.name).touch()  # for the block's end to remove
    return notes


def write(file: IO[bytes], manifest: archive.Manifest) -> list[str]:
    """Files are copied on both sides of the snapshot: the first pass has those that are deleted
    just after it, and the second those that came just before."""
    own = [os.fstat(file.fileno()).st_ino]
    with archive.writing(file, manifest) as writer, files.copier(writer, own) as copier:
        copier.copy()
        with snapshot():
            if applied_migrations() != manifest.migrations:
                raise Refused("The database was upgraded meanwhile. Try again.")
            names = [name for name in tables.names() if name != "django_migrations"]
            stores = [name for name in names if name.startswith(PREFIXES)]
            with kept_from_dropping(stores):
                copier.copy()
                for name in stores:
                    write_table(writer, name)
            others = set(names).difference(stores)
            for name in sorted(others, key=lambda name: (name.startswith(tables.TRIGGERED), name)):
                write_table(writer, name)
    return copier.notes


@contextmanager
def snapshot() -> Iterator[None]:
    if on_sqlite():
        fetch("BEGIN DEFERRED")  # `atomic` would take the write lock
        try:
            yield
        finally:
            connection.connection.rollback()
    else:
        with transaction.atomic():
            fetch("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            fetch("SET LOCAL idle_in_transaction_session_timeout = 0")
            yield


@contextmanager
def kept_from_dropping(names: Sequence[str]) -> Iterator[None]:
    """A snapshot of PostgreSQL does not keep a dropped table. Adding a field waits meanwhile."""
    fetch("SAVEPOINT locked")
    if names and not on_sqlite():
        fetch(f"LOCK TABLE {', '.join(map(quoted, names))} IN ACCESS SHARE MODE")
    yield
    fetch("ROLLBACK TO SAVEPOINT locked")


def write_table(writer: archive.Writer, name: str) -> None:
    layout = tables.layout_of(name)
    writer.put(f"{archive.TABLES}{name}/0", layout.model_dump_json())
    # The plus keeps Django from parsing SQLite's dates.
    columns = ", ".join("+" * on_sqlite() + quoted(column) for column in layout.columns)
    with connection.chunked_cursor() as cursor:
        cursor.execute(f"SELECT {columns} FROM {quoted(name)}")
        count = 1
        for part in itertools.count(1):
            if not (rows := cursor.fetchmany(count)):
                break
            writer.put(f"{archive.TABLES}{name}/{part}", text := tables.encode(rows))
            count = max(1, min(count * 4, MOST_ROWS, count * PART_CHARACTERS // len(text)))
