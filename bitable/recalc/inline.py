"""What an edit recomputes in its own transaction."""

import time
from collections import defaultdict
from dataclasses import dataclass, field

from bitable.formula import TooSlow
from bitable.limits import INLINE_RECORDS, INLINE_SECONDS
from bitable.models import Field
from bitable.recalc.computing import gather, work_out
from bitable.recalc.staleness import is_ready, outdate
from bitable.schema import Schema
from bitable.storage import rows, sql
from bitable.storage.links import TooMany


def by_key() -> defaultdict[str, set[int]]:
    return defaultdict(set)


@dataclass
class Dirt:
    """The ids of the records that an edit has changed."""

    # By field. For a link, `sources` and `targets` are the ends of the edges that came or went.
    cells: defaultdict[str, set[int]] = field(default_factory=by_key)
    sources: defaultdict[str, set[int]] = field(default_factory=by_key)
    targets: defaultdict[str, set[int]] = field(default_factory=by_key)
    # By table.
    inserted: defaultdict[str, set[int]] = field(default_factory=by_key)
    deleted: defaultdict[str, set[int]] = field(default_factory=by_key)


class Allowance:
    """The time that one request may spend on formulas. Waiting for a CPU does not count."""

    def __init__(self) -> None:
        self.until = time.thread_time() + INLINE_SECONDS

    def recompute(self, schema: Schema, each: Field, some: sql.Selection) -> None:
        if (seconds := self.until - time.thread_time()) <= 0:
            raise TooMany
        data = work_out(each, *gather(schema, each, some, seconds))
        rows.delete(each.store, some)
        rows.write_values(each, data)
        schema.touched.add(each.table_id)


def affected(schema: Schema, each: Field, dirt: Dirt) -> set[int]:
    ids = set(dirt.inserted[each.table_id])
    if each.type == "formula":
        return ids.union(*(dirt.cells[source] for source in each.inputs))
    if route := schema.route(each):
        ids |= (dirt.targets if route.backwards else dirt.sources)[route.link.pk]
        others = dirt.inserted[route.table.pk] | dirt.deleted[route.table.pk]
        if others := others | (dirt.cells[route.field.pk] if route.field else set()):
            ids |= route.leading_to(others, INLINE_RECORDS)
    return ids


def propagate(schema: Schema, dirt: Dirt) -> None:
    allowance = Allowance()
    for each in schema.computed():
        if gone := dirt.deleted[each.table_id]:
            rows.delete(each.store, sql.among(gone))
        # A field with a stale input is stale too, and its recalculation has yet to begin.
        if not is_ready(schema, each):
            continue
        try:
            if len(ids := affected(schema, each, dirt)) > INLINE_RECORDS:
                raise TooMany
            if ids:
                allowance.recompute(schema, each, sql.among(ids))
                dirt.cells[each.pk] |= ids
        except (TooMany, TooSlow):
            outdate(schema, [each.pk])
