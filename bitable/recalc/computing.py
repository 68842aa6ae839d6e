"""Works out the values of one computed field for some records."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import cache

from django.utils import timezone

from bitable import formula
from bitable.formula import Error, Value
from bitable.limits import INLINE_RECORDS
from bitable.models import Field
from bitable.schema import Schema, for_formulas
from bitable.storage import rows
from bitable.storage.sql import Data, Selection

ROLLUPS = {
    "sum": "SUM({values})",
    "average": 'IF(COUNT({values}), AVERAGE({values}), "")',
    "min": 'IF(COUNT({values}), MIN({values}), "")',
    "max": 'IF(COUNT({values}), MAX({values}), "")',
    "count": "COUNTA({values})",
    "count_distinct": "IF(COUNTA({values}), COUNTA(UNIQUE({values})), 0)",
    "join": 'IF(COUNTA({values}), ARRAYTOTEXT({values}), "")',
}
INLINE_EDGES = 5 * INLINE_RECORDS


def local(moment: datetime | None = None) -> datetime:
    """The time on the wall, which is all that a formula knows."""
    return timezone.make_naive(moment or timezone.now()).replace(microsecond=0)


@cache
def rollup_formula(function: str, kind: formula.Kind) -> formula.Formula:
    return formula.parse(ROLLUPS[function], [formula.Field(0, "values", formula.Type(kind, True))])


def rollup_of(field: Field, shown: Field) -> formula.Formula:
    return rollup_formula(field.options["function"], for_formulas([shown])[0].type.kind)


def gather(
    schema: Schema, field: Field, some: Selection, seconds: float | None = None
) -> tuple[list[int], Callable[[], list[Value]]]:
    """Reads the inputs. Gives the ids, and what works out their values without the database.

    With `seconds`, either raises `TooSlow` or `TooMany` rather than take long.
    """
    table, now, hurried = schema.tables[field.table_id], local(field.as_of), seconds is not None
    if field.type == "formula":
        inputs = schema.inputs(field)
        numbers = [each.number for each in inputs]
        program = schema.formula_of(field).compile(numbers, now=now, hurried=hurried)
        ids, marked = rows.read_marked(table, inputs, some, exact=True)
        return ids, lambda: program.over(
            by_record(ids, map(rows.as_values, inputs, marked)), seconds
        )

    ids = sorted(rows.versions(table, some))
    if not (route := schema.route(field)):
        return ids, lambda: [Error("#REF!")] * len(ids)
    reached = route.follow(some, INLINE_EDGES if hurried else None)
    lists = [flat([value for _id, value in reached.get(each, ())]) for each in ids]
    if field.type == "link":
        return ids, lambda: [[formula.to_text(title) for title in titles] for titles in lists]
    if field.type == "rollup" and route.field:
        rollup = rollup_of(field, route.field).compile([0], now=now)
        return ids, lambda: rollup.over([[values] for values in lists], seconds)
    return ids, lambda: list(lists)


def work_out(field: Field, ids: list[int], values: Callable[[], list[Value]]) -> Data:
    return {"id": ids, **rows.encode(field, values())}


def by_record(ids: list[int], columns: Iterable[list[Value]]) -> Iterable[Sequence[Value]]:
    found = list(columns)
    return zip(*found, strict=True) if found else [()] * len(ids)


def flat(values: list[Value]) -> list[Value]:
    nested = (value if isinstance(value, list) else [value] for value in values)
    return [item for items in nested for item in items if item is not None]
