"""Keeps a data folder with its own database. A forgotten DATABASE_URL must not open another."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.conf import settings
from django.db import connection, connections
from django.db.migrations.recorder import MigrationRecorder
from django.db.utils import ConnectionHandler

from agentkit_site.accounts.models import User
from agentkit_site.backups import tables
from agentkit_site.backups.problems import Refused

MARK = "on-postgresql"
# Many a Django project has a `chat` or an `accounts`, but not this.
OWN_MIGRATION = ("bitable", "0001_initial")
WITHOUT_MODEL = ("django_migrations", "search_change", "search_entry")
USERS_FILES = ("uploads", "workspaces", "tasks")


def mark() -> Path:
    return Path(settings.DATA_DIR, MARK)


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


def check_own() -> None:
    """Tables that are named like ours would be migrated, or dropped by a move or a restore."""
    if OWN_MIGRATION in MigrationRecorder(connection).applied_migrations():
        return
    known = {*connection.introspection.django_table_names(), *WITHOUT_MODEL}
    if foreign := next((name for name in tables.names() if name not in known), None):
        raise Refused(
            f"DATABASE_URL names another program's database, which has the table {foreign}. "
            "Name an empty one."
        )


def check() -> None:
    escape = f"To go on without that data, delete {mark()}."
    if connection.vendor == "sqlite":
        if mark().exists():
            raise Refused(
                f"The data of {settings.DATA_DIR} is in PostgreSQL. Set DATABASE_URL, as for the "
                f"server. To go back to SQLite, restore a backup. {escape}"
            )
        return
    check_own()
    if mark().exists():
        is_used = any(Path(settings.DATA_DIR, name).exists() for name in USERS_FILES)
        if is_used and not tables.names():
            raise Refused(
                f"DATABASE_URL names an empty database, and the files in {settings.DATA_DIR} "
                f"belong to another. Name that one, or restore a backup. {escape}"
            )
    elif sqlite_has_users() and not has_users():
        raise Refused(
            f"DATABASE_URL names an empty database, and the data is in {sqlite_file()}. "
            "To move it there, stop AgentKit and run `agentkit move`."
        )


def remember() -> None:
    if connection.vendor == "sqlite":
        mark().unlink(missing_ok=True)
    else:
        mark().touch()
