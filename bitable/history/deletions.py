"""Keeps the records that a person deletes, and brings them back. A run's are in its changes."""

from operator import ne

from pydantic import JsonValue

from bitable.access import Sheet
from bitable.fields.conversion import as_cells
from bitable.fields.definitions import definition_of, fields_by_slot, variant
from bitable.history.provenance import note_edits, standing
from bitable.models import Change, DeletedRecords, Field
from bitable.records.edits import EMPTY, Cell, Edits, as_column
from bitable.storage import rows, sql
from bitable.storage.rows import Column
from chat.protocol import Shape

TITLES, TITLE_LENGTH = 3, 60


class Held(Shape):
    field_id: str
    definition: dict[str, JsonValue]
    column: Column


class Content(Shape):
    ids: list[int]
    version: int
    # Of a field's slots, the one that was in use comes first.
    by_slot: dict[int, Held]
    # What runs had written to them, which their deletion marks as overwritten.
    changes: list[int]


def keep(sheet: Sheet, deleted: list[int]) -> str:
    """Called before they are deleted. Gives their id in the trash."""
    # A computed field may be given a plain type before they are restored.
    fields = {field.slot: field for field in sheet.all_fields if not field.stale}
    fields |= fields_by_slot(sheet.table)
    ids, versions, columns = rows.read(sheet.table, list(fields.values()), sql.among(deleted))
    content = Content(
        ids=ids,
        version=max(versions),
        by_slot={
            slot: Held(field_id=field.pk, definition=definition_of(field), column=column)
            for (slot, field), column in zip(fields.items(), columns, strict=True)
        },
        changes=list(standing(sheet.table).filter(record__in=ids).values_list("pk", flat=True)),
    )
    first = next((content.by_slot[f.slot].column for f in sheet.fields if not f.computed), None)
    titles = [text[:TITLE_LENGTH] for text in first.values[:TITLES] if text] if first else []
    return DeletedRecords.objects.create(
        table=sheet.table,
        count=len(ids),
        titles=", ".join(titles) + "…" * (bool(titles) and len(ids) > TITLES),
        content=content.model_dump_json(),
    ).pk


def bring_back(sheet: Sheet, deleted: DeletedRecords) -> None:
    """With their ids, and so their places and links. Cells follow a later change of type."""
    content = Content.model_validate_json(deleted.content)
    ids, edits = content.ids, Edits(inserted=content.ids)
    for field in (each for each in sheet.fields if each.writable):
        if cells := cells_for(sheet, field, content.by_slot):
            by_record = zip(ids, cells, strict=True)
            edits.cells[field] = {key: cell for key, cell in by_record if cell != EMPTY}
    note_edits(sheet, Edits(), None)
    edits.write(sheet)
    # The columns that restoring a field, or undoing a change of type, would show again.
    seen = {field.slot for field in edits.cells}
    for slot, field in fields_by_slot(sheet.table).items():
        if slot not in seen and (cells := cells_for(sheet, field, content.by_slot)):
            rows.update(sheet.table.store, ids, [(field, as_column(cells))])
    rows.set_versions(sheet.table.store, ids, content.version + 1)
    Change.objects.filter(pk__in=content.changes).update(overwritten=False)
    deleted.delete()


def cells_for(sheet: Sheet, field: Field, held: dict[int, Held]) -> list[Cell]:
    """What the field would hold if the records had never been away. A link's own are in place."""
    if not (was := next((each for each in held.values() if each.field_id == field.pk), None)):
        return []
    old = variant(field, was.definition)
    own = None if field.computed else held.get(field.slot)
    if old.slot == field.slot or (own and old.computed):
        return list(map(Cell, *own.column)) if own else []
    # A select's choices may have been gathered from the other records alone.
    lenient = variant(field, definition_of(field) | {"options": field.options | {"choices": []}})
    latest = converted(sheet, was.column, old, lenient)
    if not own:
        return latest
    # Back in its earlier type, a cell that was not edited meanwhile holds what it held then.
    edited = map(ne, converted(sheet, own.column, field, old), map(Cell, *was.column))
    pairs = zip(edited, latest, map(Cell, *own.column), strict=True)
    return [new if is_edited else earlier for is_edited, new, earlier in pairs]


def converted(sheet: Sheet, column: Column, old: Field, new: Field) -> list[Cell]:
    values = rows.as_values(old, rows.mark(old, column))
    return [cell or EMPTY for cell in as_cells(sheet, new, values)]
