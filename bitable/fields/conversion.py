"""Changes the type of a field. The cells are copied to a new slot, so the old ones can return."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from decimal import Decimal
from typing import cast

from django.db import transaction
from django.utils import timezone
from pydantic import JsonValue

from bitable import formula, runs
from bitable.access import Sheet, editing, open_table, require_current
from bitable.fields.definitions import definition_of, redefined, variant
from bitable.formula import Error, Value
from bitable.heavy import heavy, progress
from bitable.limits import MAX_CHOICES, UNDO_PERIOD
from bitable.models import Field
from bitable.recalc.background import recalculation
from bitable.records.edits import EMPTY, Cell, as_column, read_cells
from bitable.records.validation import Validator
from bitable.shapes.fields import ConversionPreview, Failure
from bitable.storage import cells, links, rows, sql
from chat.durable import Scope
from chat.errors import Refusal
from chat.models import Run
from chat.protocol import Shape
from chat.runs.ending import Ending

EXAMPLES = 20


class Conversion(Shape):
    """`returning`: the slot holds what the field held before, which unedited cells get back."""

    user_id: int
    table_id: str
    field_id: str
    to: dict[str, JsonValue]
    returning: bool = False


def is_needed(old: Field, new: Field) -> bool:
    if not new.writable:
        return False
    if old.computed or new.computed:
        return (old.type, old.options.get("table")) != (new.type, new.options.get("table"))
    return not (old.plain_type == new.plain_type or old.kind == new.kind == "number")


def prepared(value: Value, new: Field) -> object:
    """The value as somebody would type it into the new field."""
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if isinstance(value, list):
        texts = [formula.to_text(item) for item in value]
        return texts if new.many else cells.SEPARATOR.join(texts)
    if isinstance(value, datetime) and new.kind == "date":
        return value.date()
    if isinstance(value, bool) and new.kind == "number":
        return int(value)
    if isinstance(value, timedelta) and new.kind == "number":
        return Decimal(cells.seconds_text(value))
    return cells.to_text(value) if new.type == "link" and isinstance(value, cells.Scalar) else value


def converted(
    sheet: Sheet, old: Field, new: Field, some: sql.Selection
) -> Iterator[tuple[int, Value, Cell | None]]:
    """Each record, its value, and its new cell, which is None if the value will not convert."""
    ids, (values,) = rows.read_values(sheet.table, [old], some)
    if not new.writable:  # what people wrote gives way to computed values
        lost = (old.writable and value is not None for value in values)
        yield from zip(ids, values, (None if each else EMPTY for each in lost), strict=True)
    else:
        yield from zip(ids, values, as_cells(sheet, new, values), strict=True)


def as_cells(sheet: Sheet, new: Field, values: list[Value]) -> Iterator[Cell | None]:
    given = [prepared(value, new) for value in values]
    validator = Validator(sheet.schema, new, given)
    for value, typed in zip(values, given, strict=True):
        if isinstance(value, Error) and not new.computed:
            yield Cell(None, value.value)
            continue
        try:
            yield validator.cell(typed)
        except ValueError:
            yield None


def subjects(order: Conversion, sheet: Sheet) -> tuple[Field, Field]:
    require_current([old := sheet.field(order.field_id)])
    return old, variant(old, order.to)


def preview(order: Conversion) -> ConversionPreview:
    sheet = open_table(order.user_id, order.table_id, "editor")
    (old, new), total, failed, examples = subjects(order, sheet), 0, 0, list[Failure]()
    for span in rows.spans(0, sheet.table.last_id):
        for record, value, cell in converted(sheet, old, new, sql.between(*span)):
            total, failed = total + (value is not None), failed + (cell is None)
            if cell is None and len(examples) < EXAMPLES:
                examples.append(Failure(id=record, value=formula.to_text(value)[:200]))
    return ConversionPreview(total=total, failed=failed, examples=examples)


def unedited(sheet: Sheet, old: Field, new: Field, some: sql.Selection) -> set[int]:
    """The records whose cell is still what the conversion from `new` made of it."""
    if not old.writable:
        return set(rows.versions(sheet.table, some))
    made = {record: cell or EMPTY for record, _value, cell in converted(sheet, new, old, some)}
    return {key for key, cell in read_cells(sheet, old, made).items() if cell == made.get(key)}


def copy_cells(order: Conversion, sheet: Sheet) -> Conversion:
    """Safe to do again. A select that has no choices gets those that its cells hold."""
    (old, new), names = subjects(order, sheet), dict[str, None]()
    gathers = new.plain_type.endswith("select") and not new.options.get("choices")
    for after, until in rows.spans(0, sheet.table.last_id):
        progress("converting", after, sheet.table.last_id)
        some = sql.between(after, until)
        kept = unedited(sheet, old, new, some) if order.returning else set()
        made = {
            key: c or EMPTY for key, _v, c in converted(sheet, old, new, some) if key not in kept
        }
        with transaction.atomic():
            if new.type == "link":
                links.replace(new, {key: cast(list[int], c.value or []) for key, c in made.items()})
            else:
                rows.update(sheet.table.store, list(made), [(new, as_column(made.values()))])
        for text, _error in made.values() if gathers and len(names) <= MAX_CHOICES else ():
            if isinstance(text, str):
                names |= dict.fromkeys(text.split(cells.SEPARATOR) if new.many else [text])
    if not order.returning and 0 < len(names) <= MAX_CHOICES and max(map(len, names)) <= 200:
        new.options = {**new.options, "choices": [{"name": name} for name in names]}
    return order.model_copy(update={"to": definition_of(new)})


def switch(sheet: Sheet, field: Field, to: dict[str, JsonValue]) -> None:
    field.previous, field.undo_until = definition_of(field), timezone.now() + UNDO_PERIOD
    for name, value in to.items():
        setattr(field, name, value)
    field.store, field.stale, field.run, field.clock = "", False, "", ""
    field.save()
    sheet.table.untidy = True
    sheet.schema.touched.add(field.table_id)
    redefined(sheet.schema, field.pk)


def copy_in_child(order: Conversion) -> Conversion:
    return copy_cells(order, open_table(order.user_id, order.table_id, "editor"))


def finish(order: Conversion, run_id: str) -> Conversion:
    with editing(order.user_id, order.table_id, while_loading=True) as sheet:
        if sheet.table.loader != run_id:
            raise Refusal("cancelled")
        sheet.table.loader = ""
        switch(sheet, subjects(order, sheet)[0], order.to)
    return order


async def converting(run: Run, scope: Scope) -> Ending:
    asked = Conversion.model_validate(run.options)
    order = await (scope / "copy").step(Conversion, lambda: heavy(scope, copy_in_child, asked))
    await runs.once(scope / "switch", Conversion, lambda: finish(order, run.pk))
    return await recalculation(run, scope)
