"""Fills an empty database from a backup, with the schema that the backup was made under."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from django.db import DatabaseError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from agentkit_site.backups import pairing, tables, upgrading
from agentkit_site.backups.archive import Manifest, Member
from agentkit_site.backups.problems import Refused
from agentkit_site.backups.tables import Layout, Row, fetch, quoted
from bitable.models import Field
from bitable.storage import ddl
from bitable.storage.sql import on_sqlite

KINDS = {name: kind for kind, name in ddl.POSTGRESQL_TYPES.items()}
FUNCTIONS = f"SELECT oid::regprocedure::text FROM pg_proc WHERE pronamespace = {tables.OWN_SCHEMA}"
OTHERS_CONNECTED = """SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()
AND datname = current_database() AND usename = current_user AND backend_type = 'client backend'"""


def check_known(manifest: Manifest) -> None:
    if newer := upgrading.unknown(manifest.migrations, MigrationLoader(None)):
        raise Refused(
            f"The backup is from a newer AgentKit, which has {newer}. Upgrade this one first."
        )


def check_unused() -> None:
    if on_sqlite():
        return
    pairing.check_own()
    if fetch(OTHERS_CONNECTED):
        raise Refused("Something else is connected to the database. Stop it first.")


@contextmanager
def emptied_postgresql() -> Iterator[None]:
    """It is emptied and filled again in one transaction."""
    with transaction.atomic():
        fetch("SET LOCAL idle_in_transaction_session_timeout = 0")
        ours = tables.own_prefixes()
        if names := tables.names():
            fetch(f"DROP TABLE {', '.join(map(quoted, names))} CASCADE")
        for (function,) in fetch(FUNCTIONS):
            if function.startswith(ours):
                fetch(f"DROP FUNCTION {function} CASCADE")
        yield
        fetch(f"ANALYZE {', '.join(map(quoted, tables.names()))}")


def load(manifest: Manifest, members: Iterable[Member]) -> None:
    create_schema(manifest)
    with transaction.atomic():
        fill(members)
    if not on_sqlite():
        connection.check_constraints()  # a table cannot be altered with checks pending
    if MigrationLoader(None).graph.nodes.keys() - manifest.migrations:
        upgrading.apply()


def create_schema(manifest: Manifest) -> None:
    executor = MigrationExecutor(connection)
    whole = executor.migration_plan(executor.loader.graph.leaf_nodes(), clean_start=True)
    plan = [step for step in whole if (step[0].app_label, step[0].name) in manifest.migrations]
    executor.migrate(manifest.migrations, plan)


def fill(members: Iterable[Member]) -> None:
    """In a transaction, at whose end the foreign keys are checked."""
    existing, layout = set(tables.names()), None
    for info, content in members:
        try:
            if info.name.endswith("/0"):
                prepare(layout := Layout.model_validate_json(content.read()), existing)
            elif layout:
                insert(layout, tables.decode(content.read()))
        except DatabaseError as error:
            raise Refused(f"The database refused {info.name}: {error}") from error


def prepare(layout: Layout, existing: set[str]) -> None:
    if layout.name in existing:
        fetch(f"DELETE FROM {quoted(layout.name)}")  # what migrations and triggers have put there
    elif layout.name.startswith(ddl.PREFIXES) and layout.name.isidentifier():
        create_store(layout)
    else:
        raise Refused(f"The backup has a table {layout.name!r}, which AgentKit does not know.")
    for column, last in layout.sequences.items():
        if on_sqlite():
            fetch("DELETE FROM sqlite_sequence WHERE name = %s", layout.name)
            fetch("INSERT INTO sqlite_sequence VALUES (%s, %s)", layout.name, last)
        elif last:
            sequence = "pg_get_serial_sequence(%s, %s)"
            fetch(f"SELECT setval({sequence}, %s)", quoted(layout.name), column, last)


def create_store(layout: Layout) -> None:
    """One of the SQL tables behind a user's table, as `bitable.storage.ddl` makes them."""
    if layout.name.startswith(ddl.EDGES):
        table_id, _, slot = layout.name.removeprefix(ddl.EDGES).partition("_")
        ddl.create_edges(Field(table_id=table_id, slot=int(slot)))
        return
    fixed = {"id": ddl.key(), "version": "version integer NOT NULL DEFAULT 1"}
    columns = [
        fixed.get(name) or f"{quoted(name)} {ddl.sql_type(kind_of(declared))}"
        for name, declared in layout.columns.items()
    ]
    fetch(f"CREATE TABLE {layout.name} ({', '.join(columns)})")


def kind_of(declared: str) -> str:
    return next((kind for name, kind in KINDS.items() if declared.startswith(name)), "text")


def insert(layout: Layout, rows: Sequence[Row]) -> None:
    into = f"{quoted(layout.name)} ({', '.join(map(quoted, layout.columns))})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if on_sqlite():
            slots = ", ".join("?" * len(layout.columns))
            connection.connection.executemany(f"INSERT INTO {into} VALUES ({slots})", rows)
        else:
            with cursor.copy(f"COPY {into} FROM STDIN") as stream:
                for row in rows:
                    stream.write_row(row)
