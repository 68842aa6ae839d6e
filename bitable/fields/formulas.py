"""Formulas as users give them: checked against what they may read, and tried on a few records."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.utils.translation import gettext
from pydantic import JsonValue

from bitable import formula
from bitable.access import Sheet, require_current
from bitable.limits import FILTER_SECONDS
from bitable.models import Field
from bitable.recalc.computing import by_record, local
from bitable.schema import for_formulas
from bitable.storage import rows, sql
from chat.errors import Refusal
from chat.protocol import Shape

PREVIEW_RECORDS = 5


class FormulaResult(Shape):
    type: str
    value: JsonValue


class RecordResult(FormulaResult):
    id: int


@contextmanager
def refusing() -> Iterator[None]:
    try:
        yield
    except formula.FormulaSyntaxError as error:
        raise Refusal(
            "invalid_formula", error.worded(gettext), position=error.position, end=error.end
        ) from None
    except formula.TooSlow:
        raise Refusal("too_slow") from None


def parse(sheet: Sheet, text: str) -> formula.Formula:
    with refusing():
        parsed = formula.parse(text, for_formulas(sheet.all_fields))
    sheet.permit(inputs_of(sheet, parsed))
    return parsed


def inputs_of(sheet: Sheet, parsed: formula.Formula) -> list[Field]:
    return [field for field in sheet.all_fields if field.number in parsed.dependencies]


def evaluate(text: str) -> FormulaResult:
    with refusing():
        kind, value = formula.describe(formula.evaluate(text, now=local()))
    return FormulaResult(type=kind, value=value)


def preview(sheet: Sheet, text: str, field_id: str | None = None) -> Sequence[RecordResult]:
    """`field_id` is the field whose formula this would be, so that a cycle shows."""
    inputs = inputs_of(sheet, parsed := parse(sheet, text))
    if field_id:
        edited = sheet.field(field_id)
        edited.type, edited.inputs = "formula", [each.pk for each in inputs]
        sheet.schema.computed()
    require_current(inputs)
    first, _none = sql.columns(
        ["id"], f"FROM {sheet.table.store} ORDER BY id LIMIT {PREVIEW_RECORDS}"
    )
    ids, columns = rows.read_values(sheet.table, inputs, sql.among(first), exact=True)
    program = parsed.compile([each.number for each in inputs], now=local())
    with refusing():
        values = program.over(by_record(ids, columns), FILTER_SECONDS)
    return [
        RecordResult(id=record, type=kind, value=value)
        for record, (kind, value) in zip(ids, map(formula.describe, values), strict=True)
    ]
