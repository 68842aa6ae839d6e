"""What SQL tables there are, asked of the database itself, and the form that their rows travel in.

Values are written as SQLite stores them, which PostgreSQL can read too.
"""

import base64
import json
from collections.abc import Sequence
from datetime import UTC, date, datetime
from decimal import Decimal

from django.apps import apps
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from pydantic import BaseModel

from bitable.storage.sql import on_sqlite

Row = Sequence[str | int | float | bytes | None]

# Filled by triggers on other tables, so they must be restored after those.
TRIGGERED = "search_"
OWN_SCHEMA = "current_schema()::text::regnamespace"


class Layout(BaseModel):
    """`columns` has each one's declared type, and `sequences` the last id that one has given."""

    name: str
    columns: dict[str, str]
    sequences: dict[str, int]


def fetch(statement: str, *values: str | int) -> list[tuple[str, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(statement, values or None)
        return list(cursor.fetchall()) if cursor.description else []


def quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))


def own_prefixes() -> tuple[str, ...]:
    """The database may hold another program's tables too, and those of a newer version's apps."""
    labels = {app.label for app in apps.get_app_configs()}
    labels.update(label for label, _ in MigrationRecorder(connection).applied_migrations())
    return ("django_", TRIGGERED, *(f"{label}_" for label in labels))


def names() -> list[str]:
    """Without full-text indexes, which triggers fill again."""
    ours = own_prefixes()
    if not on_sqlite():
        listed = f"SELECT relname FROM pg_class WHERE relkind = 'r' AND relnamespace = {OWN_SCHEMA}"
        return sorted(name for (name,) in fetch(listed) if name.startswith(ours))
    found = fetch("SELECT name, sql FROM sqlite_master WHERE type = 'table'")
    indexes = tuple(name for name, sql in found if sql.startswith("CREATE VIRTUAL"))
    return sorted(
        name for name, _ in found if name.startswith(ours) and not name.startswith(indexes)
    )


def layout_of(name: str) -> Layout:
    if on_sqlite():
        columns = fetch("SELECT name, lower(type), pk FROM pragma_table_info(%s)", name)
        last = fetch("SELECT seq FROM sqlite_sequence WHERE name = %s", name)
        sequences = {column: int(seq) for column, _, key in columns if key for (seq,) in last}
    else:
        # The catalogue is read as of the snapshot, so a column added since then is not seen.
        columns = fetch(
            """SELECT attname, atttypid::regtype::text, CASE WHEN attidentity <> '' THEN
                pg_sequence_last_value(pg_get_serial_sequence(%s, attname)) END
            FROM pg_attribute WHERE attrelid = %s::regclass AND attnum > 0 AND NOT attisdropped
            ORDER BY attnum""",
            *[quoted(name)] * 2,
        )
        sequences = {column: int(last) for column, _, last in columns if last}
    types = {column: declared for column, declared, _ in columns}
    return Layout(name=name, columns=types, sequences=sequences)


def plain(value: object) -> str | dict[str, str]:
    match value:
        case bytes():
            return {"base64": base64.b64encode(value).decode()}
        case Decimal():
            return f"{value:f}"
        case datetime() if value.tzinfo:
            return str(value.astimezone(UTC).replace(tzinfo=None))
        case date():
            return value.isoformat()
    raise TypeError(f"A backup cannot hold a {type(value).__name__}.")


def encode(rows: Sequence[Row]) -> str:
    return json.dumps(rows, default=plain, ensure_ascii=False, separators=(",", ":"))


def decode(text: bytes) -> list[Row]:
    rows: list[Row] = json.loads(text, object_hook=lambda blob: base64.b64decode(blob["base64"]))
    return rows
