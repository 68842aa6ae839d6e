"""Keeps track of what runs write, and of what people have edited since."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple, cast

from django.db.models import Q, QuerySet
from pydantic import JsonValue

from bitable.access import Sheet
from bitable.fields.definitions import variant
from bitable.models import Change, Field, Table
from bitable.records.edits import EMPTY, Cell, Edits, read_cells
from bitable.shapes.records import Provenance
from bitable.storage import rows, sql
from chat.errors import Refusal
from chat.models import Run

Action = Change.Action


class Author(NamedTuple):
    run_id: str
    model: str = ""
    sources: Sequence[JsonValue] = ()
    step: str = ""

    def change(self, user_id: int, table: Table, action: Action, **what: object) -> Change:
        return Change(
            run=self.run_id,
            step=self.step,
            user_id=user_id,
            model=self.model,
            sources=list(self.sources),
            table=table,
            action=action,
            **what,
        )


def standing(table: Table) -> QuerySet[Change]:
    return Change.objects.filter(table=table, overwritten=False)


def snapshot(field: Field, cell: Cell) -> list[JsonValue]:
    """With its slot, since it means nothing once the field has another type."""
    return [cast(JsonValue, cell.value), cell.error, field.slot]


def note_edits(sheet: Sheet, edits: Edits, author: Author | None) -> None:
    """Called before they are written. Without an author, they are a person's."""
    if author:
        Change.objects.bulk_create(changes_of(sheet, edits, author), batch_size=500)
    elif Change.objects.filter(table__in=list(sheet.schema.tables)).exists():
        note_person(sheet, edits)


def changes_of(sheet: Sheet, edits: Edits, author: Author) -> Iterator[Change]:
    def change(action: Action, record: int, **what: object) -> Change:
        return author.change(sheet.user_id, sheet.table, action, record=record, **what)

    yield from (change(Action.INSERT, record) for record in edits.inserted)
    for field, cells in edits.cells.items():
        old = read_cells(sheet, field, cells)
        for record, cell in cells.items():
            if record in old or cell != EMPTY:
                before, after = snapshot(field, old.get(record, EMPTY)), snapshot(field, cell)
                yield change(Action.WRITE, record, field=field, before=before, after=after)
    if edits.deleted:
        plain = [field for field in sheet.all_fields if not field.computed]
        ids, versions, columns = rows.read(sheet.table, plain, sql.among(edits.deleted))
        for at, record in enumerate(ids):
            held = {
                field.pk: snapshot(field, cell)
                for field, column in zip(plain, columns, strict=True)
                if (cell := Cell(column.values[at], column.errors[at])) != EMPTY
            }
            yield change(Action.DELETE, record, before={"version": versions[at], "cells": held})


def note_person(sheet: Sheet, edits: Edits) -> None:
    """Marks the changes to the cells, and to the records, fields and table around them."""
    changes = standing(sheet.table)
    edited = {record for cells in edits.cells.values() for record in cells}
    changes.filter(record__in=[0, *edited], field=None).update(overwritten=True)
    changes.filter(record__in=edits.deleted).update(overwritten=True)
    for field, cells in edits.cells.items():
        around = changes.filter(record__in=[0, *cells], field=field)
        # Going back to a type that can be written keeps later edits by itself.
        if field.previous and variant(field, field.previous).writable:
            around = around.exclude(action=Action.ALTER_FIELD)
        around.update(overwritten=True)
        if field.type == "link" and (route := sheet.schema.route(field)):
            linked = {end for cell in cells.values() for end in cell.value or ()}
            standing(route.table).filter(record__in=[0, *linked], field=None).update(
                overwritten=True
            )


def note_field(sheet: Sheet, field: Field, action: Action, author: Author | None) -> None:
    changes = standing(sheet.table).filter(record=0)
    if author:
        # Only the last change to a field can be taken back.
        changes.filter(field=field, action=Action.ALTER_FIELD).update(overwritten=True)
        author.change(sheet.user_id, sheet.table, action, field=field).save()
    else:
        changes.filter(Q(field=None) | Q(field=field)).update(overwritten=True)


def latest(table: Table, ids: Collection[int]) -> dict[tuple[int, str | None], Change]:
    """The last write by a run to each cell of these records."""
    writes = Change.objects.filter(table=table, record__in=ids, action=Action.WRITE)
    return {(change.record, change.field_id): change for change in writes.order_by("id")}


def still_there(change: Change, field: Field, cell: Cell) -> bool:
    """A load replaces cells without marking each, so the value is compared as well."""
    converted = change.after[2] != field.slot
    return not change.overwritten and (converted or change.after == snapshot(field, cell))


def authors(sheet: Sheet, ids: Collection[int]) -> dict[tuple[int, Field], Change]:
    """The cells of these records that hold what a run wrote."""
    writes = latest(sheet.table, ids)
    written = {field_id for _record, field_id in writes}
    return {
        (record, field): change
        for field in sheet.fields
        if field.pk in written and field.writable
        for record, cell in read_cells(sheet, field, ids).items()
        if (change := writes.get((record, field.pk))) and still_there(change, field, cell)
    }


def spare_people(sheet: Sheet, edits: Edits) -> None:
    """Takes out of `edits` the cells that a person has filled, or has emptied after a run."""
    writes = latest(sheet.table, {record for cells in edits.cells.values() for record in cells})
    for field, cells in edits.cells.items():
        for record, cell in read_cells(sheet, field, list(cells)).items():
            change = writes.get((record, field.pk))
            if not still_there(change, field, cell) if change else cell != EMPTY:
                del cells[record]


def of_record(sheet: Sheet, record: int) -> list[Provenance]:
    if not rows.versions(sheet.table, sql.among([record])):
        raise Refusal("not_found")
    found = authors(sheet, [record])
    own = Run.objects.filter(pk__in=[each.run for each in found.values()], owner=sheet.user_id)
    conversations = dict(own.values_list("pk", "conversation_id"))
    return [
        Provenance(
            field=field.name,
            run_id=change.run,
            conversation_id=conversations.get(change.run),
            model=change.model,
            sources=change.sources,
            at=change.created_at,
        )
        for (_record, field), change in found.items()
    ]
