"""Deleted tables, fields and records, which can be restored until `sweeping.py` erases them."""

from collections.abc import Iterator

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from bitable.access import editing
from bitable.fields import changing
from bitable.fields.definitions import redefined
from bitable.history import deletions
from bitable.history.provenance import Action, note_field
from bitable.limits import UNDO_PERIOD
from bitable.models import DeletedRecords, Field, Share, Table
from bitable.records.operations import check_room
from bitable.schema import Schema, load_engine
from bitable.shapes.tables import Trashed
from chat.errors import Refusal

Item = Table | Field | DeletedRecords


def restorable(user_id: int, which: Q) -> list[QuerySet[Item]]:
    """One's own tables, and what was deleted from the tables that one can edit."""
    shared = Share.objects.filter(user=user_id, role="editor").values("table_id")
    editable = Table.objects.filter(Q(owner=user_id) | Q(pk__in=shared))
    inside = which & Q(table__in=editable)
    return [
        Table.with_trash.filter(which, owner=user_id).exclude(deleted_at=None),
        Field.objects.filter(inside, deleted=True).select_related("table"),
        DeletedRecords.objects.filter(inside).select_related("table").defer("content"),
    ]


def find(user_id: int, key: str) -> Item:
    for items in restorable(user_id, Q(pk=key)):
        if item := items.first():
            return item
    raise Refusal("not_found")


def table_of(item: Item) -> Table:
    return item if isinstance(item, Table) else item.table


def contents(user_id: int) -> list[Trashed]:
    """The last deleted first."""
    found = (describe(user_id, item) for items in restorable(user_id, Q()) for item in items)
    return sorted(found, key=lambda each: each.deleted_at, reverse=True)


def describe(user_id: int, item: Item) -> Trashed:
    count: int | None
    match item:
        case Table():
            kind, name, count, at = "table", item.name, item.record_count, item.deleted_at
        case DeletedRecords():
            kind, name, count, at = "records", item.titles, item.count, item.deleted_at
        case Field():
            kind, name, count = "field", item.name, None
            at = item.undo_until and item.undo_until - UNDO_PERIOD
    table = table_of(item)
    return Trashed(
        id=item.pk,
        kind=kind,
        name=name,
        record_count=count,
        table_id=table.pk,
        table_name=table.name,
        role="owner" if table.owner_id == user_id else "editor",
        deleted_at=at,
    )


def locked(user_id: int, key: str) -> Item:
    """Found again under the lock, since somebody else may just have restored it."""
    Schema.lock(table_of(find(user_id, key)).pk)
    return find(user_id, key)


def restore(user_id: int, key: str) -> Trashed:
    load_engine()
    with transaction.atomic():
        item = locked(user_id, key)
        was = describe(user_id, item)
        if isinstance(item, Table):
            Table.with_trash.filter(pk=key).update(deleted_at=None)
            item.changes.filter(record=0, action=Action.TRASH).delete()
        with editing(user_id, was.table_id, while_loading=was.kind == "table") as sheet:
            match item:
                case Table():
                    redefined(sheet.schema, *across(sheet.schema, key))
                    sheet.schema.touched.add(key)
                case DeletedRecords():
                    check_room(sheet.table.record_count + item.count)
                    deletions.bring_back(sheet, item)
                case Field():
                    note_field(sheet, changing.take_back(sheet, key)[0], Action.ALTER_FIELD, None)
    return was


def across(schema: Schema, table_id: str) -> Iterator[str]:
    """The links, lookups and rollups that lead into the table or out of it."""
    for key, field in schema.fields.items():
        if field.computed and field.type != "formula":
            route = schema.route(field)
            if field.table_id == table_id or (route and route.table.pk == table_id):
                yield key


@transaction.atomic
def erase(user_id: int, key: str) -> None:
    """For the table's owner alone."""
    table = table_of(item := locked(user_id, key))
    if table.owner_id != user_id:
        raise Refusal("forbidden", _("Only the table's owner can do that."))
    Table.objects.filter(pk=table.pk).update(untidy=True)
    item.delete()
