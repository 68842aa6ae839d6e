"""Finds the records that a query asks for, in its order."""

import bisect
import threading
from array import array
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from django.db import connection
from django.utils.translation import gettext as _

from bitable import formula
from bitable.access import Sheet, open_table, require_current
from bitable.fields import formulas
from bitable.heavy import heavy_blocking
from bitable.limits import FILTER_SECONDS, INLINE_READS, INLINE_SECONDS
from bitable.models import Field
from bitable.recalc.computing import by_record, local
from bitable.schema import for_formulas, load_formula
from bitable.shapes.queries import Query
from bitable.shapes.views import Layout
from bitable.storage import expressions, filters, rows, sql
from bitable.storage.expressions import Key
from bitable.storage.sql import Sql
from chat.errors import Refusal
from chat.protocol import Shape

MAX_SORT_FIELDS = 13
# Within this many records of either end, the database finds a page without sorting the rest.
NEAR_END = 1000
REMEMBERED_IDS, REMEMBERED_QUERIES = 4_000_000, 64

remembered: dict[Hashable, Sequence[int]] = {}
lock = threading.Lock()


def recall(key: Hashable, find: Callable[[], Sequence[int]]) -> Sequence[int]:
    """Scrolling asks for page after page of one query. Its key holds the table's revision."""
    if connection.in_atomic_block:  # whose revision may yet be rolled back
        return find()
    if (ids := remembered.get(key)) is None:
        ids = array("q", find())
    with lock:
        remembered.pop(key, None)
        remembered[key] = ids
        while len(remembered) > REMEMBERED_QUERIES or (
            sum(map(len, remembered.values())) > REMEMBERED_IDS
        ):
            del remembered[next(iter(remembered))]
    return ids


class Sifting(Shape):
    user_id: int
    table_id: str
    stored: str


class Sifted(Shape):
    ids: list[int]


def sift(sheet: Sheet, parsed: formula.Formula, hurried: bool = False) -> list[int]:
    inputs, kept = formulas.inputs_of(sheet, parsed), list[int]()
    numbers, seconds = (
        [each.number for each in inputs],
        INLINE_SECONDS if hurried else FILTER_SECONDS,
    )
    program = parsed.compile(numbers, now=local(), conform=False, hurried=hurried)
    for after, until in rows.spans(0, last := sheet.table.last_id):
        ids, columns = rows.read_values(sheet.table, inputs, sql.between(after, until), exact=True)
        share = max((until - after) / last, 0.02)
        answers = program.over(by_record(ids, columns), seconds * share)
        kept += (key for key, answer in zip(ids, answers, strict=True) if formula.truthy(answer))
    return kept


def sift_in_child(order: Sifting) -> Sifted:
    sheet = open_table(order.user_id, order.table_id)
    with formulas.refusing():
        return Sifted(ids=sift(sheet, load_formula(order.stored, for_formulas(sheet.fields))))


def kept_by(sheet: Sheet, parsed: formula.Formula) -> list[int]:
    """Here if that is quick, and otherwise in a child."""
    if sheet.table.record_count <= INLINE_READS:
        with suppress(formula.TooSlow):
            return sift(sheet, parsed, hurried=True)
    order = Sifting(user_id=sheet.user_id, table_id=sheet.table.pk, stored=parsed.stored)
    return heavy_blocking(sift_in_child, order).ids


def sort_fields(sheet: Sheet, text: str) -> list[tuple[Field, bool]]:
    """A field's own name may hold a comma, or start with a minus."""
    whole = text in sheet.names or text.removeprefix("-") in sheet.names
    terms = [text] if whole else [term.strip() for term in text.split(",") if term.strip()]
    if len(terms) > MAX_SORT_FIELDS:
        raise Refusal("invalid_request", _("Sort by at most %d fields.") % MAX_SORT_FIELDS)
    return [
        (sheet.field(term), False)
        if term in sheet.names
        else (sheet.field(term.removeprefix("-")), term.startswith("-"))
        for term in terms
    ]


@dataclass
class Plan:
    sheet: Sheet
    tests: list[Sql]
    sort: list[tuple[Field, bool]]
    # Those that the tests read.
    fields: list[Field]

    @classmethod
    def of(cls, sheet: Sheet, query: Query) -> "Plan":
        plan = cls(sheet, [], sort_fields(sheet, query.sort), [])
        if query.view:
            if not (view := sheet.table.views.filter(pk=query.view).first()):
                raise Refusal("not_found")
            layout = Layout.model_validate(view.layout)
            saved = [(key, False) for key in layout.group]
            saved += [] if plan.sort else [(each.field, each.descending) for each in layout.sort]
            plan.sort[:0] = [(sheet.field(key), down) for key, down in saved if key in sheet.names]
            if view.filter:
                plan.keep(load_formula(view.filter, for_formulas(sheet.all_fields)))
        if query.filter.strip():
            plan.keep(formulas.parse(sheet, query.filter))
        if words := query.search.strip().lower():
            plan.search(words)
        return plan

    def keep(self, parsed: formula.Formula) -> None:
        sheet, table, now = self.sheet, self.sheet.table, local()
        sheet.permit(inputs := formulas.inputs_of(sheet, parsed))
        require_current(inputs)
        self.fields += inputs
        try:
            self.tests.append(filters.translate(parsed.tree, {f.number: f for f in inputs}, now))
        except filters.Untranslatable:
            ids = recall(
                (table.pk, table.revision, parsed.stored, now if parsed.uses_time else now.date()),
                lambda: kept_by(sheet, parsed),
            )
            self.tests.append(Sql(sql.among(ids)("t.id")))

    def search(self, words: str) -> None:
        searched = [f for f in self.sheet.fields if f.kind not in ("boolean", "duration")]
        require_current(searched)
        self.fields += searched
        found = [expressions.mentions(expressions.text(field), words) for field in searched]
        self.tests.append(sql.joined("OR", found or [Sql("FALSE")]))

    def source(self, *more: Field) -> Sql:
        require_current(more)
        where = sql.joined("AND", self.tests or [Sql("TRUE")])
        start = expressions.source(self.sheet.table, [*self.fields, *more])
        return Sql(f"{start} AND {where.text}", where.values)

    def find(self, backwards: bool = False, then: str = "") -> Sequence[int]:
        keys = [key for each in self.sort for key in expressions.sort_keys(*each)]
        source = self.source(*(field for field, _descending in self.sort))
        order = expressions.order_by([*keys, Key("t.id")], backwards)
        table, select = self.sheet.table, Sql(f"{source.text} {order} {then}", source.values)
        key = (table.pk, table.revision, sql.digest(select))
        return recall(key, lambda: sql.columns(["t.id"], *select)[0])

    @cached_property
    def ids(self) -> Sequence[int]:
        table = self.sheet.table
        if not (self.tests or self.sort) and table.record_count == table.last_id:
            return range(1, table.last_id + 1)
        return self.find()

    @property
    def total(self) -> int:
        return len(self.ids) if self.tests else self.sheet.table.record_count

    def window(self, offset: int, limit: int) -> Sequence[int]:
        table = self.sheet.table
        beyond = max(table.record_count - offset - limit, 0)
        dense = not self.sort and table.record_count == table.last_id
        if self.tests or dense or min(offset, beyond) > NEAR_END:
            return self.ids[offset : offset + limit]
        if offset <= beyond:
            return self.find(then=f"LIMIT {limit} OFFSET {offset}")
        count = max(table.record_count - offset - beyond, 0)
        return self.find(True, f"LIMIT {count} OFFSET {beyond}")[::-1]

    def following(self, record: int, offset: int, limit: int) -> Sequence[int]:
        """The page after a record that was last seen just before `offset`, and may have moved."""
        if not (self.sort or self.tests):
            rest = f"FROM {self.sheet.table.store} WHERE id > {record:d} ORDER BY id LIMIT {limit}"
            return sql.columns(["id"], rest)[0]
        if not self.sort:
            offset = bisect.bisect(self.ids, record)
        elif record not in self.ids[max(offset - 1, 0) : offset]:
            offset = self.ids.index(record) + 1 if record in self.ids else max(offset - 1, 0)
        return self.ids[offset : offset + limit]
