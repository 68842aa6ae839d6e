"""The tables of one family, their fields, and what depends on what."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from typing import cast

from django.utils.translation import gettext as _

from bitable import formula
from bitable.models import Field, Table
from bitable.storage import sql
from bitable.storage.links import Route
from chat.errors import Refusal

load_formula = lru_cache(256)(formula.load)


def load_engine() -> None:
    """The first formula loads the grammar and the functions, which no lock should wait for."""
    load_formula("PI()", ())


class Schema:
    def __init__(self, tables: Iterable[Table], fields: Iterable[Field] | None = None) -> None:
        self.tables = {table.pk: table for table in tables}
        if fields is None:
            live = Field.objects.filter(table__in=list(self.tables), deleted=False)
            fields = live.order_by("position", "number")
        self.fields = {field.pk: field for field in fields}
        # The tables that `save` has to write.
        self.touched: set[str] = set()

    @classmethod
    def read(cls, table_id: str) -> Schema:
        family = Table.objects.filter(pk=table_id).values("family")
        return cls(Table.objects.filter(family__in=family))

    @classmethod
    def of_families(cls, families: Iterable[str]) -> Schema:
        return cls(Table.objects.filter(family__in=families))

    def by_family(self) -> dict[str, Schema]:
        apart = {table.family: Schema((), ()) for table in self.tables.values()}
        for key, table in self.tables.items():
            apart[table.family].tables[key] = table
        for key, field in self.fields.items():
            apart[self.tables[field.table_id].family].fields[key] = field
        return apart

    @staticmethod
    def lock(*table_ids: str) -> set[str]:
        """Nobody else can write to these tables' families until the transaction ends."""
        families = Table.with_trash.filter(pk__in=table_ids).values_list("family", flat=True)
        held = set[str]()
        # Another transaction may merge a family while this one waits for it.
        while wanted := set(families.all()) - held:
            held |= wanted
            if sql.on_sqlite():  # which has but one writer anyway
                break
            for family in sorted(wanted):
                sql.execute("SELECT pg_advisory_xact_lock(1, hashtext(%s))", [family])
        return held

    @classmethod
    def locked(cls, *table_ids: str) -> Schema:
        """Several families become one."""
        held = cls.lock(*table_ids)
        if len(held) > 1:
            Table.with_trash.filter(family__in=held).update(family=min(held))
        return cls.of_families(held)

    def save(self) -> None:
        for table in map(self.tables.__getitem__, self.touched):
            table.revision += 1
            table.save(force_update=True)
        self.touched = set()

    def of(self, table_id: str) -> list[Field]:
        return [field for field in self.fields.values() if field.table_id == table_id]

    def inputs(self, field: Field) -> list[Field]:
        """Those that have not been deleted."""
        return [self.fields[each] for each in field.inputs if each in self.fields]

    def computed(self) -> list[Field]:
        """Each after its inputs."""
        graph = {key: field.inputs for key, field in self.fields.items() if field.computed}
        try:
            order = list(TopologicalSorter(graph).static_order())
        except CycleError as error:
            names = [self.fields[each].name for each in reversed(error.args[1])]
            message = _("A field cannot depend on itself: %s.") % " → ".join(names)
            raise Refusal("formula_cycle", message, fields=list(names)) from None
        return [self.fields[each] for each in order if each in graph]

    def downstream(self, field_ids: Iterable[str]) -> list[Field]:
        """The computed fields among these or depending on them, each after its inputs."""
        reached, found = set(field_ids), []
        for field in self.computed():
            if field.pk in reached or not reached.isdisjoint(field.inputs):
                reached.add(field.pk)
                found.append(field)
        return found

    def route(self, field: Field) -> Route | None:
        """None where a part of it has been deleted or changed."""
        options = field.options
        link = field if field.type == "link" else self.fields.get(options["link"])
        if not link or link.type != "link":
            return None
        if link is field:
            target, titles = self.tables.get(options["table"]), self.fields.get(options.get("show"))
            return Route(link, False, target, titles) if target else None
        backwards = link.table_id != field.table_id
        start, end = link.table_id, link.options["table"]
        near, far = (end, start) if backwards else (start, end)
        shown = self.fields.get(options["field"])
        if not shown or (near, far) != (field.table_id, shown.table_id):
            return None
        return Route(link, backwards, self.tables[far], shown)

    def formula_of(self, field: Field) -> formula.Formula:
        return load_formula(field.formula, for_formulas(self.inputs(field)))


def for_formulas(fields: Iterable[Field]) -> tuple[formula.Field, ...]:
    return tuple(
        formula.Field(
            each.number, each.name, formula.Type(cast(formula.Kind, each.kind), each.many)
        )
        for each in fields
    )
