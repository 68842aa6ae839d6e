"""Reads and writes cells, a column at a time."""

import time
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple, cast

from django.db import transaction
from pydantic import JsonValue
from pydantic_core import from_json, to_json

from bitable import formula
from bitable.formula import Error, Value
from bitable.models import Field, Table
from bitable.storage import cells, expressions, sql
from bitable.storage.ddl import sql_type
from bitable.storage.sql import Selection, Stored

BATCH_SECONDS, LOCK_SECONDS = 0.08, 0.01
SMALLEST_BATCH, FIRST_BATCH, LARGEST_BATCH = 50, 1000, 20_000


class Column(NamedTuple):
    values: list[Stored]
    errors: list[Stored]


def spans(after: int, last: int, brief: bool = False) -> Iterator[tuple[int, int]]:
    """Cuts a range of ids so that the work on each piece is short, however wide its records.

    `brief` is for work that holds SQLite's write lock throughout. Others get a turn in between.
    """
    brief = brief and sql.on_sqlite()
    size, seconds = FIRST_BATCH, LOCK_SECONDS if brief else BATCH_SECONDS
    # Waiting for a CPU is no reason for smaller pieces, which would only add work.
    clock = time.monotonic if brief else time.process_time
    while after < last:
        started = clock()
        yield after, (after := min(after + size, last))
        pace = seconds / max(clock() - started, seconds / 2.5)
        size = max(SMALLEST_BATCH, min(int(size * pace), LARGEST_BATCH))
        if brief and after < last:
            give_way()


def give_way() -> None:
    """Whoever waits for SQLite's write lock polls for it, and would never find it free."""
    if sql.on_sqlite():
        time.sleep(LOCK_SECONDS / 2)


def versions(table: Table, some: Selection) -> dict[int, int]:
    found = sql.columns(["id", "version"], f"FROM {table.store} WHERE {some('id')}")
    return dict(zip(found[0], cast(list[int], found[1][0]), strict=True))


def selected(field: Field, exact: bool = False) -> str:
    """`exact` gives computed numbers all their digits."""
    shown, precise = expressions.text(field), expressions.part(field, "exact")
    if field.loose:
        return precise
    has_more = exact and field.computed and field.kind == "number"
    return f"COALESCE({precise}, {shown})" if has_more else shown


def read(
    table: Table, fields: Sequence[Field], some: Selection
) -> tuple[list[int], list[int], list[Column]]:
    """Ids, versions and columns."""
    wanted = [each for field in fields for each in (selected(field), expressions.error(field))]
    rest = f"{expressions.source(table, fields, some)} ORDER BY t.id"
    ids, (numbers, *found) = sql.columns(["t.id", "t.version", *wanted], rest)
    return ids, cast(list[int], numbers), list(map(Column, found[::2], found[1::2]))


def read_marked(
    table: Table, fields: Sequence[Field], some: Selection, exact: bool = False
) -> tuple[list[int], list[list[Stored]]]:
    """For `as_values`. An error comes in its cell's place, so text is marked by a prefix."""
    wanted = []
    for field in fields:
        value = selected(field, exact)
        if field.kind == "text" and not field.loose:
            value = f"'=' || {value}"
        wanted.append(f"COALESCE({value}, {expressions.error(field)})")
    rest = f"{expressions.source(table, fields, some)} ORDER BY t.id"
    return sql.columns(["t.id", *wanted], rest)


def read_values(
    table: Table, fields: Sequence[Field], some: Selection, exact: bool = False
) -> tuple[list[int], list[list[Value]]]:
    ids, found = read_marked(table, fields, some, exact)
    return ids, list(map(as_values, fields, found))


def as_values(field: Field, marked: list[Stored]) -> list[Value]:
    reader = unpack if field.loose else choices if field.many else cells.READERS[field.kind]
    start = int(field.kind == "text" and not field.loose)
    # Where a column repeats its values, looking one up is quicker than reading it again.
    repeats = len(set(sample := marked[:: len(marked) // 500 + 1])) < len(sample) * 0.9
    texts = list(set(marked)) if repeats else marked
    values: list[Value] = [
        None if not text else failure(text) if text[0] == "#" else reader(text[start:])
        for text in texts
    ]
    return list(map(dict(zip(texts, values, strict=True)).get, marked)) if repeats else values


def mark(field: Field, column: Column) -> list[Stored]:
    """A column as `read_marked` would have given it."""
    prefix = "=" * (field.kind == "text" and not field.loose)
    return [error if text is None else prefix + text for text, error in zip(*column, strict=True)]


def failure(code: str) -> Error:
    """A workbook can hold errors that formulas here never give, such as #NULL!."""
    return next((each for each in Error if each.value == code), Error("#VALUE!"))


def choices(text: str) -> Value:
    return list(text.split(cells.SEPARATOR))


def unpack(packed: str) -> Value:
    items: list[Value] = [cells.READERS[kind](text) for kind, text in from_json(packed)]
    return items if len(items) > 1 else items[0]


def as_json(field: Field, texts: Sequence[Stored]) -> list[JsonValue]:
    show = packed_json if field.loose else choices if field.many else cells.SHOWERS[field.kind]
    return [None if text is None else cast(JsonValue, show(text)) for text in texts]


def packed_json(packed: str) -> JsonValue:
    if not isinstance(value := unpack(packed), cells.Scalar):
        return formula.to_text(value)
    kind, text = cells.stored(formula.settle(value) if isinstance(value, Decimal) else value)
    return cells.SHOWERS[kind](text)


def insert(store: str, ids: Sequence[int], columns: dict[int, Column]) -> None:
    """`columns` is by slot."""
    data: sql.Data = {"id": ids}
    for slot, column in columns.items():
        data[f"c{slot}"] = column.values
        if any(column.errors):
            data[f"e{slot}"] = column.errors
    sql.insert(store, data)


def update(store: str, ids: Sequence[int], columns: Sequence[tuple[Field, Column]]) -> None:
    data: dict[tuple[str, str], Sequence[Stored]] = {}
    for field, column in columns:
        data[f"c{field.slot}", sql_type(field.kind)] = column.values
        data[f"e{field.slot}", "text"] = column.errors
    if ids:
        sql.update(store, ids, data)


def raise_versions(store: str, ids: Sequence[int]) -> None:
    sql.execute(f"UPDATE {store} SET version = version + 1 WHERE {sql.among(ids)('id')}")


def set_versions(store: str, ids: Sequence[int], version: int) -> None:
    sql.execute(f"UPDATE {store} SET version = {version:d} WHERE {sql.among(ids)('id')}")


def delete(store: str, some: Selection) -> int:
    return sql.execute(f"DELETE FROM {store} WHERE {some('id')}")


def survey(store: str) -> None:
    """Until PostgreSQL has seen a new table's ids, it plans as if any range of them were tiny."""
    if not sql.on_sqlite():
        with transaction.atomic():
            # A tenth of the usual sample shows how they are spread.
            sql.execute("SET LOCAL default_statistics_target = 10")
            sql.execute(f"ANALYZE {store} (id)")


def drop(name: str) -> None:
    if sql.on_sqlite():  # where dropping takes as long as deleting every row
        last = sql.columns(["COALESCE(MAX(rowid), 0)"], f"FROM {name}")[0][0]
        for span in spans(0, last, brief=True):
            sql.execute(f"DELETE FROM {name} WHERE {sql.between(*span)('rowid')}")
    sql.execute(f"DROP TABLE IF EXISTS {name}")


def encode(field: Field, values: Sequence[Value]) -> sql.Data:
    """A computed field's values, as the columns of its SQL table."""
    if field.loose:
        packed = map(list, zip(*map(pack, values), strict=True))
        return dict(zip(("value", "number", "exact", "error"), packed, strict=False))
    errors = [value.value if type(value) is Error else None for value in values]
    if field.kind == "text":
        return {"value": [v if type(v) is str else None for v in values], "error": errors}
    if field.kind != "number":
        texts = [cells.stored(v)[1] if isinstance(v, cells.Scalar) else None for v in values]
        return {"value": texts, "error": errors}
    digits = cells.number_text
    texts = [digits(value) if type(value) is Decimal else None for value in values]
    exact = [text if text and len(text) > cells.SAFE_DIGITS else None for text in texts]
    for at, text in enumerate(exact):
        if text:
            texts[at] = digits(formula.settle(cast(Decimal, values[at])))
    return {"value": texts, "exact": exact, "error": errors}


def pack(value: Value) -> tuple[Stored, Stored, Stored, Stored]:
    items = value if isinstance(value, list) else [value]
    if error := next((item for item in items if isinstance(item, Error)), None):
        return None, None, None, error.value
    if not (kept := [item for item in items if isinstance(item, cells.Scalar)]):
        return None, None, None, None
    lone = kept[0] if len(kept) == 1 else None
    number = cells.number_text(formula.settle(lone)) if isinstance(lone, Decimal) else None
    exact = to_json([cells.stored(item) for item in kept]).decode()
    return formula.to_text(list(kept)), number, exact, None


def write_values(field: Field, data: sql.Data) -> None:
    if filled := {name: c for name, c in data.items() if c.count(None) < len(c)}:
        sql.insert(field.store, filled)
