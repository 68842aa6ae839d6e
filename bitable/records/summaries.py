"""Groups and totals, worked out by the database."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import reduce
from typing import NamedTuple

from django.utils.translation import gettext as _
from pydantic import JsonValue

from bitable import formula
from bitable.access import Sheet
from bitable.models import Field
from bitable.records.finding import Plan
from bitable.shapes.queries import Bucket, Function, Group, Groups, Summary
from bitable.storage import cells, expressions, sql
from bitable.storage.expressions import Key
from bitable.storage.sql import Stored
from chat.errors import Refusal

BUCKET_LENGTHS = {"year": 4, "month": 7, "day": 10}


class Output(NamedTuple):
    """Aggregates, and how to make one value of their results."""

    aggregates: list[str]
    read: Callable[..., JsonValue]


def shown(kind: str, text: Stored) -> JsonValue:
    return None if text in (None, "") else cells.SHOWERS[kind](text or "")


def grouping(field: Field, bucket: Bucket | None) -> tuple[list[Key], Output]:
    """Texts that differ only in case are one group, as they sort together."""
    value, kind, keys = expressions.value(field), expressions.kind_of(field), None
    if bucket and kind in ("date", "datetime"):
        value, kind = f"substr({expressions.text(field)}, 1, {BUCKET_LENGTHS[bucket]})", "text"
        keys = [Key(f"{value} IS NULL"), Key(expressions.by_code_point(value))]
    label = f"MIN({expressions.by_code_point(expressions.as_stored(value, kind))})"
    return keys or expressions.sort_keys(field), Output([label], lambda text: shown(kind, text))


def exact_sum(parts: str) -> Decimal:
    return reduce(cells.EXACT.add, map(Decimal, parts.split(",")))


def measuring(field: Field, function: Function) -> tuple[Output, str]:
    """Also gives the aggregate that counts the cells left out."""
    value, error, kind = expressions.value(field), expressions.error(field), field.kind
    filled = f"NULLIF({value}, '')" if expressions.kind_of(field) == "text" else value
    distinct = expressions.folded(filled) if expressions.kind_of(field) == "text" else value
    counts = {
        "count": "COUNT(*)",
        "filled": f"COUNT({filled}) + COUNT({error})",
        "empty": f"COUNT(*) - COUNT({filled}) - COUNT({error})",
        "distinct": f"COUNT(DISTINCT {distinct})",
    }
    skipped = f"COUNT({error})"
    if function in counts:
        return Output([counts[function]], int), skipped if function == "distinct" else "0"
    if field.loose and (function in ("sum", "average") or kind in ("number", "mixed")):
        value, kind = expressions.part(field, "number"), "number"
        skipped += f" + COUNT({filled}) - COUNT({value})"
    elif field.loose:
        kind = "text"
    if function in ("min", "max"):
        extreme = expressions.extreme(filled if kind == "text" else value, kind, function == "max")
        return Output([extreme], lambda text: shown(kind, text)), skipped
    if kind == "boolean":
        value, kind = f"CAST({value} AS integer)", "number"
    if kind not in expressions.NUMERIC:
        message = _("“%s” does not hold numbers.") % field.name
        raise Refusal("invalid_request", message, field=field.name)

    def read(parts: str, count: int) -> JsonValue:
        if function == "sum":
            return shown(kind, cells.number_text(exact_sum(parts)))
        if not count:
            return None
        mean = formula.settle(cells.EXACT.divide(exact_sum(parts), count))
        return shown(kind, cells.number_text(mean))

    return Output([expressions.total(value), f"COUNT({value})"], read), skipped


def summarize(sheet: Sheet, summary: Summary) -> Groups:
    by = [sheet.field(key) for key in summary.group]
    measured = [sheet.field(measure.field) for measure in summary.measures]
    groupings = [grouping(field, summary.bucket) for field in by]
    measures = [measuring(f, m.function) for f, m in zip(measured, summary.measures, strict=True)]
    outputs = [
        *(label for _keys, label in groupings),
        *(output for output, _skipped in measures),
        *(Output([skipped], int) for _output, skipped in measures),
    ]
    source, clauses = Plan.of(sheet, summary).source(*by, *measured), ""
    if keys := [key for keys, _label in groupings for key in keys]:
        grouped = ", ".join(key.expression for key in keys)
        clauses = f"GROUP BY {grouped} {expressions.order_by(keys)} LIMIT {summary.limit + 1}"
    aggregates = [each for output in outputs for each in output.aggregates]
    counts, columns = sql.columns(
        ["COUNT(*)", *aggregates], f"{source.text} {clauses}", source.values
    )
    groups = []
    for count, *results in list(zip(counts, *columns, strict=True))[: summary.limit]:
        values = read_row(outputs, results)
        key, rest = values[: len(by)], values[len(by) :]
        parts = {"values": rest[: len(measures)], "skipped": rest[len(measures) :]}
        groups.append(Group.model_validate({"key": key, "count": count, **parts}))
    return Groups(groups=groups, truncated=len(counts) > summary.limit)


def read_row(outputs: Sequence[Output], results: Sequence[object]) -> list[JsonValue]:
    remaining = iter(results)
    return [output.read(*(next(remaining) for _ in output.aggregates)) for output in outputs]
