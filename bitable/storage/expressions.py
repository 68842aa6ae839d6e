"""SQL for a field's cells, with the same results on both databases.

On SQLite a number is stored as its digits. Of two with the same sign, the one with the longer
whole part is further from zero, and otherwise their text decides. So no digit is ever rounded.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from bitable.models import Field, Table
from bitable.storage.ddl import sql_type
from bitable.storage.sql import Selection, Sql, everything, on_sqlite

NUMERIC = ("number", "duration")


class Key(NamedTuple):
    expression: str
    descending: bool = False


def source(table: Table, fields: Iterable[Field], some: Selection = everything) -> str:
    """Ends in a WHERE clause."""
    joins = {
        f"LEFT JOIN {field.store} {alias} ON {alias}.id = t.id AND {some(f'{alias}.id')}": None
        for field in fields
        if field.computed and (alias := f"v{field.number}")
    }
    return f"FROM {table.store} t {' '.join(joins)} WHERE {some('t.id')}"


def part(field: Field, name: str) -> str:
    return f"v{field.number}.{name}"


def value(field: Field) -> str:
    return part(field, "value") if field.computed else f"t.c{field.slot}"


def error(field: Field) -> str:
    return part(field, "error") if field.computed else f"t.e{field.slot}"


def kind_of(field: Field) -> str:
    """The kind of its `value`."""
    return "text" if field.loose else field.kind


def text(field: Field) -> str:
    return as_stored(value(field), kind_of(field))


def as_stored(expression: str, kind: str) -> str:
    if kind == "boolean":
        return f"CAST(CAST({expression} AS integer) AS text)"
    if on_sqlite() or kind == "text":
        return expression
    if kind == "date":
        return f"to_char(({expression})::timestamp, 'YYYY-MM-DD')"
    if kind == "datetime":
        return f"""replace(to_char({expression}, 'YYYY-MM-DD"T"HH24:MI:SS.US'), '.000000', '')"""
    return f"({expression})::text"


def literal(stored: str, kind: str) -> str:
    """Only for what is not text, whose stored form the server has written itself."""
    return f"CAST('{stored}' AS {sql_type(kind)})"


def by_code_point(expression: str) -> str:
    return expression if on_sqlite() else f'({expression}) COLLATE "C"'


def folded(expression: str) -> str:
    """As `str.lower`, whatever the database's locale. Plain ASCII takes a shorter way."""
    if on_sqlite():
        ascii_only = f"length({expression}) = length(CAST({expression} AS blob))"
        return (
            f"CASE WHEN {ascii_only} THEN lower({expression}) ELSE lower_unicode({expression}) END"
        )
    return (
        f"(CASE WHEN length({expression}) = octet_length({expression}) "
        f'THEN lower({expression} COLLATE "C") '
        f'ELSE lower({expression} COLLATE "und-x-icu") COLLATE "C" END)'
    )


def contains(expression: str) -> str:
    """Takes one parameter, in lower case."""
    return f"{'instr' if on_sqlite() else 'strpos'}({folded(expression)}, %s) > 0"


def mentions(expression: str, words: str) -> Sql:
    """`words` are in lower case. The database itself folds ASCII, five times as fast."""
    is_simple = all(each.isascii() or each == each.upper() for each in words)
    if not is_simple or "İ".lower() in words:  # which is an i and a dot of no case
        return Sql(contains(expression), (words,))
    like, pattern = "LIKE" if on_sqlite() else "ILIKE", re.sub(r"[%_!]", r"!\g<0>", words)
    return Sql(f"{by_code_point(expression)} {like} %s ESCAPE '!'", (f"%{pattern}%",))


def magnitude(digits: str) -> str:
    return f"(char(64 + instr({digits} || '.', '.')) || {digits})"


def greater(left: str, right: str, kind: str) -> str:
    if kind not in NUMERIC or not on_sqlite():
        return f"{left} > {right}"
    return (
        f"CASE WHEN {left} < '0' THEN {right} < '0' AND {magnitude(left)} < {magnitude(right)} "
        f"ELSE {right} < '0' OR {magnitude(left)} > {magnitude(right)} END"
    )


def keys(expression: str, kind: str, descending: bool) -> list[Key]:
    """Empty cells come last, in either direction."""
    if kind == "text":
        return [
            Key(f"COALESCE({expression}, '') = ''"),
            Key(folded(f"COALESCE({expression}, '')"), descending),
        ]
    if kind in NUMERIC and on_sqlite():
        return [
            Key(f"{expression} IS NULL"),
            Key(f"CASE WHEN {expression} >= '0' THEN {magnitude(expression)} END", descending),
            Key(f"CASE WHEN {expression} < '0' THEN {magnitude(expression)} END", not descending),
        ]
    return [Key(f"{expression} IS NULL"), Key(expression, descending)]


def sort_keys(field: Field, descending: bool = False) -> list[Key]:
    numbers = keys(part(field, "number"), "number", descending) if field.loose else []
    return numbers + keys(value(field), kind_of(field), descending)


def order_by(sort: Iterable[Key], backwards: bool = False) -> str:
    terms = (f"{key.expression}{' DESC' * (key.descending != backwards)}" for key in sort)
    return f"ORDER BY {', '.join(terms)}"


def total(number: str) -> str:
    """An aggregate: numbers between commas, which add up to the exact sum."""
    if not on_sqlite():
        return f"COALESCE(SUM({number}), 0)::text"
    # Whatever fits is added as a scaled integer, which cannot overflow within MAX_RECORDS.
    small = f"(length({number}) <= 8 OR instr({number}, '.') BETWEEN 1 AND 9)"
    fits = f"{small} AND {number} NOT GLOB '*.?????*'"
    scaled = f"SUM(CAST(round({number} * 10000) AS integer)) FILTER (WHERE {fits})"
    others = f"group_concat({number}) FILTER (WHERE NOT ({fits}))"
    return f"COALESCE({scaled}, 0) || 'e-4,' || COALESCE({others}, 0)"


def extreme(expression: str, kind: str, greatest: bool) -> str:
    """An aggregate: the stored form of the least or the greatest value."""
    if kind in NUMERIC and on_sqlite():
        near, far = (">=", "<") if greatest else ("<", ">=")
        furthest = f"MAX({magnitude(expression)}) FILTER (WHERE {expression} {near} '0')"
        nearest = f"MIN({magnitude(expression)}) FILTER (WHERE {expression} {far} '0')"
        return f"substr(COALESCE({furthest}, {nearest}), 2)"
    function = "MAX" if greatest else "MIN"
    if kind in ("text", "boolean"):
        return f"{function}({by_code_point(as_stored(expression, kind))})"
    return as_stored(f"{function}({expression})", kind)
