"""Clears away the SQL tables and columns that nothing needs any more."""

from django.db import connection, transaction
from django.utils import timezone

from bitable import runs
from bitable.fields.definitions import fields_by_slot, with_previous
from bitable.ingestion import uploads
from bitable.limits import INLINE_RECORDS, UNDO_PERIOD
from bitable.models import Change, DeletedRecords, Field, Table
from bitable.schema import Schema
from bitable.storage import ddl, rows, sql


def unused_tables() -> set[str]:
    """Listed before their users are, so that one made meanwhile is not among them."""
    names = {n for n in connection.introspection.table_names() if n.startswith(ddl.PREFIXES)}
    for table in Table.objects.exclude(loader=""):
        if runs.is_going(table.loader):  # it may be filling a link's new edges
            names = {name for name in names if not name.startswith(ddl.EDGES + table.pk)}
    names -= set(Table.with_trash.values_list("store", flat=True))
    for field in with_previous(Field.objects.iterator()):
        names -= {field.store, ddl.edges_of(field)}
    loads = Change.objects.filter(record=0, action=Change.Action.LOAD, overwritten=False)
    names -= {before["store"] for before in loads.values_list("before", flat=True)}
    return {name for name in names if not runs.is_going(name.rpartition("_")[2])}


def end_undo_periods() -> None:
    now = timezone.now()
    old = Change.objects.filter(action=Change.Action.LOAD, created_at__lt=now - UNDO_PERIOD)
    if late := list(old.filter(overwritten=False).values_list("pk", flat=True)):
        Change.objects.filter(pk__in=late).update(overwritten=True)
    for trash in (Table.with_trash, DeletedRecords.objects):
        trash.filter(deleted_at__lt=now - UNDO_PERIOD).delete()
    over = Field.objects.filter(undo_until__lt=now)
    for table_id in set(over.values_list("table_id", flat=True)):
        with transaction.atomic():
            Schema.lock(table_id)
            idle = Table.with_trash.filter(pk=table_id)
            if not any(map(runs.is_going, idle.values_list("loader", flat=True))):
                over.filter(table_id=table_id, deleted=True).delete()
                over.filter(table_id=table_id).update(previous=None, undo_until=None)
                idle.update(untidy=True)


def tidy(table_id: str) -> None:
    with transaction.atomic():
        table = Schema.locked(table_id).tables.get(table_id)
        if not table or runs.is_going(table.loader):
            return
        with connection.cursor() as cursor:
            columns = connection.introspection.get_table_description(cursor, table.store)
        needed = {"id", "version", *(f"{c}{slot}" for slot in fields_by_slot(table) for c in "ce")}
        unused = [column.name for column in columns if column.name not in needed]
        Table.objects.filter(pk=table_id).update(untidy=False)
        # To drop a column, SQLite rewrites the table under its write lock.
        if not sql.on_sqlite() or table.record_count <= INLINE_RECORDS:
            for name in unused:
                sql.execute(f"ALTER TABLE {table.store} DROP COLUMN {name}")
            return
    for name in unused:
        for span in rows.spans(0, table.last_id, brief=True):
            filled = f"{sql.between(*span)('id')} AND {name} IS NOT NULL"
            sql.execute(f"UPDATE {table.store} SET {name} = NULL WHERE {filled}")


def sweep(doomed: set[str]) -> set[str]:
    """A table goes when two sweeps have found it unused, so that its last readers can finish."""
    uploads.sweep()
    end_undo_periods()
    for table_id in list(Table.objects.filter(untidy=True).values_list("pk", flat=True)):
        tidy(table_id)
    unused = unused_tables()
    for name in unused & doomed:
        rows.drop(name)
    return unused - doomed
