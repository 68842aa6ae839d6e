"""Keeps a data folder with its own database. A forgotten DATABASE_URL must not open another."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.conf import settings
from django.db import connection, connections
from django.db.utils import ConnectionHandler

from agentkit_site.accounts.models import User
from agentkit_site.backups.problems import Refused

MARK = "on-postgresql"


def sqlite_file() -> Path:
    return Path(settings.DATA_DIR, "db.sqlite3")


@contextmanager
def on_sqlite_file() -> Iterator[None]:
    """Whatever DATABASE_URL says."""
    named = connections["default"]
    file = {"ENGINE": "django.db.backends.sqlite3", "NAME": sqlite_file()}
    with closing(ConnectionHandler({"default": file})["default"]) as opened:
        connections["default"] = opened
        try:
            yield
        finally:
            connections["default"] = named


def has_users() -> bool:
    return User._meta.db_table in connection.introspection.table_names() and User.objects.exists()


def sqlite_has_users() -> bool:
    if not sqlite_file().exists():
        return False
    with on_sqlite_file():
        return has_users()


def check() -> None:
    is_marked = Path(settings.DATA_DIR, MARK).exists()
    if connection.vendor == "sqlite" and is_marked:
        raise Refused(
            f"The data of {settings.DATA_DIR} is in PostgreSQL. Set DATABASE_URL, as for the "
            "server. To go back to SQLite, restore a backup."
        )
    if connection.vendor != "sqlite" and not is_marked and sqlite_has_users() and not has_users():
        raise Refused(
            f"DATABASE_URL names an empty database, and the data is in {sqlite_file()}. "
            "To move it there, stop AgentKit and run `agentkit move`."
        )


def remember() -> None:
    mark = Path(settings.DATA_DIR, MARK)
    if connection.vendor == "sqlite":
        mark.unlink(missing_ok=True)
    else:
        mark.touch()
