"""Adds, changes and deletes fields."""

from django.utils import timezone
from django.utils.translation import gettext as _
from pydantic import JsonValue

from bitable import runs
from bitable.access import Sheet, editing, require_current
from bitable.fields import conversion
from bitable.fields.conversion import Conversion
from bitable.fields.definitions import (
    define,
    definition_of,
    derive,
    linked_table,
    make_room,
    redefined,
    variant,
)
from bitable.heavy import heavy_blocking
from bitable.history.provenance import Action, Author, note_field
from bitable.limits import INLINE_READS, INLINE_RECORDS, MAX_FIELDS, UNDO_PERIOD
from bitable.models import Field
from bitable.schema import Schema
from bitable.shapes.fields import ConversionPreview, FieldChange, FieldInfo, NewField
from chat.errors import Refusal

# A change to any other option leaves the cells as they are.
DECISIVE_OPTIONS = ("table", "show", "link", "field", "function", "output")
FORMATS = ("number", "currency", "percent", "duration")


def describe_field(sheet: Sheet, field: Field) -> FieldInfo:
    if field.pk in sheet.restricted:
        return FieldInfo(id=field.pk, name=field.name, type=field.type, restricted=True)
    table = sheet.table
    converting = bool(field.run) and field.run == table.loader and runs.is_going(field.run)
    return FieldInfo(
        id=field.pk,
        name=field.name,
        type=field.type,
        options=field.options,
        formula=sheet.schema.formula_of(field).text if field.formula else None,
        result=field.kind,
        pending=field.stale or converting,
        progress=min(field.done / max(table.last_id, 1), 1) if field.stale else not converting,
        can_undo=bool(field.previous),
        run_id=sheet.run_id,
    )


def check_name(sheet: Sheet, name: str, field: Field | None = None) -> None:
    """Formulas ignore the case of a name."""
    if any(e.name.casefold() == name.casefold() and e != field for e in sheet.all_fields):
        raise Refusal("name_taken", _("The table already has a field named “%s”.") % name)


def check_count(count: int) -> None:
    if count > MAX_FIELDS:
        raise Refusal("table_limit", _("A table has at most %d fields.") % MAX_FIELDS)


def admit(sheet: Sheet, field: Field) -> None:
    check_name(sheet, field.name)
    check_count(len(sheet.all_fields) + 1)
    sheet.schema.fields[field.pk] = field
    sheet.schema.touched.add(field.table_id)
    sheet.forget()


def add(sheet: Sheet, new: NewField, position: int) -> Field:
    if new.formula and new.type != "formula":  # then the type is how its results are shown
        shown = {"format": new.type} if new.type in FORMATS else {}
        new = new.model_copy(update={"type": "formula", "options": new.options | shown})
    number = sheet.table.last_slot + 1
    field = Field(table=sheet.table, name=new.name, type=new.type, position=position, number=number)
    # Admitted first, so that a formula which names its own field is refused as a cycle.
    admit(sheet, field)
    define(sheet, field, new.options, new.formula)
    make_room(sheet, field)
    field.save()
    redefined(sheet.schema, field.pk)
    return field


def add_field(
    user_id: int, table_id: str, new: NewField, author: Author | None = None
) -> FieldInfo:
    with editing(user_id, table_id, linking=linked_table(new.options)) as sheet:
        last = max((each.position + 1 for each in sheet.all_fields), default=0)
        note_field(sheet, field := add(sheet, new, last), Action.ADD_FIELD, author)
    return describe_field(sheet, field)


def existing(sheet: Sheet, key: str) -> Field:
    if key not in sheet.names:
        raise Refusal("not_found", _("The table has no field named “%s”.") % key[:200])
    return sheet.field(key)


def changed(sheet: Sheet, field: Field, change: FieldChange) -> Field:
    new = variant(field, definition_of(field))
    new.type = change.type or ("formula" if change.formula else field.type)
    text = change.formula
    if text is None and field.formula:
        text = sheet.schema.formula_of(field).text
    define(sheet, new, field.options if change.options is None else change.options, text)
    refuse_cycle(sheet.schema, new)
    return new


def refuse_cycle(schema: Schema, new: Field) -> None:
    old, schema.fields[new.pk] = schema.fields[new.pk], new
    try:
        schema.computed()
    finally:
        schema.fields[new.pk] = old


def essence(field: Field) -> list[JsonValue]:
    return [field.type, field.formula, *map(field.options.get, DECISIVE_OPTIONS)]


def become(sheet: Sheet, field: Field, new: Field, returning: bool = False) -> str | None:
    """Gives the run that converts the cells, if the table is too big to do so at once."""
    if not conversion.is_needed(field, new):
        if not new.writable:
            make_room(sheet, new)
        elif returning:
            new.slot = field.slot
        conversion.switch(sheet, field, definition_of(new))
        return None
    require_current([field])
    if not returning:
        make_room(sheet, new)
    order = Conversion(
        user_id=sheet.user_id,
        table_id=field.table_id,
        field_id=field.pk,
        to=definition_of(new),
        returning=returning,
    )
    if sheet.table.record_count <= INLINE_RECORDS:
        conversion.switch(sheet, field, conversion.copy_cells(order, sheet).to)
        return None
    field.run = sheet.table.loader = runs.start(sheet.user_id, "convert", order.model_dump())
    field.save()
    sheet.table.untidy = True
    sheet.schema.touched.add(field.table_id)
    return field.run


def move(sheet: Sheet, field: Field, position: int) -> None:
    order = [each for each in sheet.all_fields if each != field]
    order.insert(position, field)
    for place, each in enumerate(order):
        each.position = place
    Field.objects.bulk_update(order, ["position"])


def change_field(
    user_id: int, table_id: str, key: str, change: FieldChange, author: Author | None = None
) -> FieldInfo:
    with editing(user_id, table_id, linking=linked_table(change.options)) as sheet:
        field, run_id = existing(sheet, key), None
        if change.type or change.formula is not None or change.options is not None:
            if essence(new := changed(sheet, field, change)) == essence(field):
                field.options = new.options
            else:
                run_id = become(sheet, field, new)
                note_field(sheet, field, Action.ALTER_FIELD, author)
        if change.name:
            check_name(sheet, change.name, field)
            field.name = change.name
        if change.position is not None:
            move(sheet, field, change.position)
        field.save()
        sheet.schema.touched.add(table_id)
    sheet.run_id = run_id or sheet.run_id
    return describe_field(sheet, field)


def preview_change(user_id: int, table_id: str, key: str, change: FieldChange) -> ConversionPreview:
    with editing(user_id, table_id, linking=linked_table(change.options)) as sheet:
        field = existing(sheet, key)
        to = definition_of(changed(sheet, field, change))
    order = Conversion(user_id=user_id, table_id=table_id, field_id=field.pk, to=to)
    if sheet.table.record_count <= INLINE_READS:
        return conversion.preview(order)
    return heavy_blocking(conversion.preview, order)


def remove(sheet: Sheet, field: Field) -> None:
    """What depends on it shows #REF! until it is restored."""
    field.deleted, field.undo_until = True, timezone.now() + UNDO_PERIOD
    field.save()
    del sheet.schema.fields[field.pk]
    sheet.forget()
    sheet.schema.touched.add(field.table_id)
    redefined(sheet.schema, field.pk)


def delete_field(user_id: int, table_id: str, key: str, author: Author | None = None) -> None:
    with editing(user_id, table_id) as sheet:
        # An owner can be rid of a link to a table that is no longer shared with them.
        owned = sheet.names.get(key) if sheet.role == "owner" else None
        remove(sheet, field := owned or existing(sheet, key))
        note_field(sheet, field, Action.ALTER_FIELD, author)


def take_back(sheet: Sheet, key: str) -> tuple[Field, str | None]:
    """Undoes a field's deletion, or else its last change of type. Also gives a converting run."""
    if field := sheet.table.fields.filter(pk=key, deleted=True).first():
        admit(sheet, field)
        field.deleted, field.run = False, ""
        field.save()
        redefined(sheet.schema, field.pk)
        return field, None
    if not (field := existing(sheet, key)).previous:
        raise Refusal("nothing_to_undo")
    old = variant(field, field.previous)
    sheet.permit(sheet.schema.inputs(old))
    refuse_cycle(sheet.schema, old)
    derive(sheet.schema, old)
    return field, become(sheet, field, old, returning=True)


def undo_field(user_id: int, table_id: str, key: str) -> FieldInfo:
    with editing(user_id, table_id) as sheet:
        field, run_id = take_back(sheet, key)
        note_field(sheet, field, Action.ALTER_FIELD, None)
    sheet.run_id = run_id or sheet.run_id
    return describe_field(sheet, field)
