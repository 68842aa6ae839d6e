"""Keeps the records that a person deletes, and brings them back. A run's are in its changes."""

from pydantic import JsonValue

from bitable.access import Sheet
from bitable.fields.conversion import as_cells
from bitable.fields.definitions import definition_of, fields_by_slot, variant
from bitable.history.provenance import note_edits, standing
from bitable.models import Change, DeletedRecords
from bitable.records.edits import EMPTY, Cell, Edits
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
    by_slot: dict[int, Held]
    # What runs had written to them, which their deletion marks as overwritten.
    changes: list[int]


def keep(sheet: Sheet, deleted: list[int]) -> str:
    """Called before they are deleted. Gives their id in the trash."""
    fields = fields_by_slot(sheet.table)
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
    ids, held, edits = content.ids, content.by_slot, Edits(inserted=content.ids)
    by_field = {each.field_id: each for each in reversed(held.values())}
    for field in sheet.fields:
        if not field.computed and field.slot in held:
            cells = map(Cell, *held[field.slot].column)
            edits.cells[field] = dict(zip(ids, cells, strict=True))
        elif field.writable and (was := by_field.get(field.pk)):
            old = variant(field, was.definition)
            made = as_cells(sheet, field, rows.as_values(old, rows.mark(old, was.column)))
            edits.cells[field] = {key: c or EMPTY for key, c in zip(ids, made, strict=True)}
    note_edits(sheet, Edits(), None)
    edits.write(sheet)
    # The columns that restoring a field, or undoing a change of type, would show again.
    fields = fields_by_slot(sheet.table)
    if unseen := (fields.keys() & held.keys()) - {field.slot for field in edits.cells}:
        rows.update(sheet.table.store, ids, [(fields[slot], held[slot].column) for slot in unseen])
    rows.set_versions(sheet.table.store, ids, content.version + 1)
    Change.objects.filter(pk__in=content.changes).update(overwritten=False)
    deleted.delete()
