"""The run that recalculates stale fields, in a child process."""

import asyncio
import weakref
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import compress
from typing import TypeVar

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from bitable.heavy import heavy, progress
from bitable.models import Field
from bitable.recalc.computing import gather, work_out
from bitable.recalc.staleness import mark_current
from bitable.schema import Schema
from bitable.storage import rows, sql
from chat.durable import Scope
from chat.models import Run
from chat.protocol import Shape
from chat.runs.ending import Ending

Item = TypeVar("Item")


class Family(Shape):
    table_id: str


def recalculate(family: Family) -> Family:
    """Works until no field of the family is stale."""
    while True:
        schema = Schema.read(family.table_id)
        if not (stale := [each for each in schema.computed() if each.stale]):
            return family
        fill(schema, stale[0])


def fill(schema: Schema, each: Field) -> None:
    """Returns early if the field has been outdated or deleted meanwhile."""
    last = schema.tables[each.table_id].last_id  # later records are computed as they are inserted
    # While one batch is worked out, the database takes the one before and gives the next.
    with ThreadPoolExecutor(1) as worker:
        batches = (
            (span, worker.submit(work_out, each, *gather(schema, each, sql.between(*span))))
            for span in rows.spans(each.done, last)
        )
        for (after, until), data in one_ahead(batches):
            progress("recalculating", after, last)
            if not write_missing(each, after, until, data.result()):
                return
    rows.survey(each.store)
    with transaction.atomic():
        schema = Schema.locked(each.table_id)
        if unchanged(each).exists():
            mark_current(schema, schema.fields[each.pk])
            schema.save()


def one_ahead(items: Iterable[Item]) -> Iterator[Item]:
    """Gives each item only when the next has been made."""
    held: list[Item] = []
    for item in items:
        yield from held
        held = [item]
    yield from held


def unchanged(each: Field) -> QuerySet[Field]:
    return Field.objects.filter(pk=each.pk, store=each.store, deleted=False)


@transaction.atomic
def write_missing(each: Field, after: int, until: int, data: sql.Data) -> bool:
    """A value that is there already was computed by an edit, from newer inputs."""
    Schema.lock(each.table_id)
    if not unchanged(each).update(done=until):
        return False
    there = f"FROM {each.store} WHERE {sql.between(after, until)('id')}"
    if newer := set(sql.columns(["id"], there)[0]):
        missing = [record not in newer for record in data["id"]]
        data = {name: list(compress(column, missing)) for name, column in data.items()}
    rows.write_values(each, data)
    return True


# Runs on one table would only repeat one another's work.
turns = weakref.WeakValueDictionary[str, asyncio.Lock]()


async def recalculation(run: Run, scope: Scope) -> Ending:
    """Has no steps: how far it has come is committed with each batch of values."""
    family = Family.model_validate(run.options)
    async with turns.setdefault(family.table_id, asyncio.Lock()):
        await heavy(scope, recalculate, family)
    return Ending("success", _("The table is up to date."), {"table_id": family.table_id})
