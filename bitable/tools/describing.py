"""Tables in words for a model."""

from collections.abc import Iterable, Sequence

from pydantic import JsonValue
from pydantic_core import to_json

from bitable.access import Sheet
from bitable.models import Field
from bitable.records import reading
from bitable.shapes.queries import Query
from bitable.shapes.records import Record
from bitable.tools import CUE
from chat.engine.quoting import shorten, tagged

CHOICES_SHOWN, SAMPLE, SAMPLE_TOKENS = 50, 3, 400
HINTS = {
    "percent": "number, where 0.12 is 12%",
    "currency": "number",
    "checkbox": "true or false",
    "date": "date, as YYYY-MM-DD",
    "datetime": "date and time, as YYYY-MM-DDThh:mm:ss",
    "duration": "duration, as h:mm:ss",
    "single_select": "text",
    "multi_select": "list",
    "link": "titles of records in a linked table",
}


def encoded(value: object) -> str:
    return to_json(value).decode()


def listing(parts: Iterable[str]) -> str:
    return tagged(CUE.strip("<>"), "\n".join(parts))


def what_it_holds(field: Field) -> str:
    choices = [choice.name for choice in field.settings.choices]
    if not (choices and field.plain_type.endswith("select")):
        return HINTS.get(field.plain_type, field.plain_type)
    named = ", ".join(choices[:CHOICES_SHOWN]) + ", …" * (len(choices) > CHOICES_SHOWN)
    return f"{'any' if field.many else 'one'} of: {named}"


def field_line(sheet: Sheet, field: Field) -> str:
    formula = f" = {sheet.schema.formula_of(field).text}" if field.formula else ""
    return f"- {field.name} ({what_it_holds(field)}{formula})"


def cell(record: Record, name: str) -> JsonValue:
    """Neither an error nor a value that is being recalculated may pass for an empty cell."""
    return "#PENDING" if name in record.pending else record.errors.get(name, record.fields[name])


def record_line(record: Record, names: Sequence[str]) -> str:
    cells = {name: value for name in names if (value := cell(record, name)) is not None}
    return encoded({"id": record.id, "version": record.version, "fields": cells})


def description(sheet: Sheet) -> str:
    table, names = sheet.table, [field.name for field in sheet.fields]
    first = reading.page(sheet, Query(), limit=SAMPLE).results
    lines = [
        f"Table {encoded(table.name)} (id {table.pk}, {sheet.role}): {table.record_count} records.",
        "Fields:",
        *(field_line(sheet, field) for field in sheet.fields),
        *(["The first records:"] if first else []),
        *(shorten(record_line(record, names), SAMPLE_TOKENS) for record in first),
    ]
    return "\n".join(lines)
