"""From SQLite to PostgreSQL. Nothing runs meanwhile, so runs and schedules need not be held."""

from pathlib import Path

from agentkit_site.backups import archive, guard, loading, pairing, shelf
from agentkit_site.backups.problems import Refused
from bitable.storage.sql import on_sqlite
from chat.audit.log import record
from chat.audit.models import Action


def move() -> Path:
    """Gives a backup of what was in SQLite."""
    if on_sqlite():
        raise Refused("Set DATABASE_URL to the PostgreSQL database that the data should go to.")
    with guard.alone():
        if guard.unfinished_mark().exists():
            raise Refused(guard.INTERRUPTED)
        if pairing.mark().exists():
            raise Refused(f"The data of {pairing.mark().parent} is in PostgreSQL already.")
        if not pairing.sqlite_has_users():
            raise Refused(f"There is no data in {pairing.sqlite_file()}.")
        loading.check_unused()
        if pairing.has_users():
            raise Refused("The database that DATABASE_URL names is in use. Name an empty one.")
        with pairing.on_sqlite_file():
            saved, _ = shelf.add("before-move")
        with archive.reading(saved) as (manifest, members), loading.emptied_postgresql():
            loading.check_known(manifest)
            loading.load(manifest, (m for m in members if m.info.name.startswith(archive.TABLES)))
            record(None, Action.ACT, detail="moved the data from SQLite to PostgreSQL")
        pairing.remember()
        # Or it would keep whatever is deleted from now on.
        for suffix in ("", "-wal", "-shm"):
            Path(f"{pairing.sqlite_file()}{suffix}").unlink(missing_ok=True)
    return saved
