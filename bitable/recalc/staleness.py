"""Which fields are out of date."""

from collections.abc import Iterable

from django.utils import timezone

from bitable.limits import INLINE_RECORDS
from bitable.models import Field
from bitable.recalc.computing import local
from bitable.schema import Schema
from bitable.storage import ddl


def is_ready(schema: Schema, each: Field) -> bool:
    return not any(source.stale for source in schema.inputs(each))


def outdate(schema: Schema, field_ids: Iterable[str]) -> None:
    """Sets aside the values of these fields, if computed, and of all that depend on them."""
    for each in schema.downstream(field_ids):
        each.store, each.as_of = ddl.create_values(each), timezone.now()
        each.stale, each.done = True, 0
        each.save()
        schema.touched.add(each.table_id)


def outdate_table(schema: Schema, table_id: str) -> None:
    """For when any of its records may have changed."""
    linking = [key for key, each in schema.fields.items() if each.options.get("table") == table_id]
    outdate(schema, [*(each.pk for each in schema.of(table_id)), *linking])
    schema.touched.add(table_id)


def mark_current(schema: Schema, each: Field) -> None:
    each.stale, each.run = False, ""
    each.save(update_fields=["stale", "run"])
    schema.touched.add(each.table_id)


def expired(schema: Schema) -> list[str]:
    """The fields whose TODAY() or NOW() is no longer so."""

    def is_over(each: Field) -> bool:
        then, now = local(each.as_of), local()
        if each.clock == "day":
            return then.date() != now.date()
        if each.stale:  # or a slow one would never be finished
            return False
        small = schema.tables[each.table_id].record_count <= INLINE_RECORDS
        precision = "minutes" if small else "hours"
        return then.isoformat(timespec=precision) != now.isoformat(timespec=precision)

    return [key for key, each in schema.fields.items() if each.clock and is_over(each)]
