"""Loads records in bulk: into an SQL table that nobody sees, which is then published at once.

To add to an existing table, its records are copied there first, and it takes no edits meanwhile.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from django.db import transaction
from django.utils.translation import gettext as _

from bitable.access import editing
from bitable.fields.changing import check_count
from bitable.fields.definitions import derive_plain, fields_by_slot, read_options
from bitable.history.provenance import Action, Author, standing
from bitable.models import Field, Table
from bitable.recalc.staleness import outdate_table
from bitable.records.operations import check_room
from bitable.shapes.fields import NewField
from bitable.storage import ddl, rows, sql
from bitable.storage.rows import Column
from bitable.storage.sql import Stored
from chat.errors import Refusal
from chat.models.base import new_id
from chat.protocol import Shape

# For one transaction on SQLite, where every other writer waits for it.
CELLS_AT_ONCE = 10_000


class Loaded(Shape):
    """`fields` is None where the table exists already."""

    table_id: str
    name: str
    store: str
    fields: list[NewField] | None = None
    last_id: int = 0
    inserted: int = 0
    updated: int = 0
    deleted: int = 0
    # Records of the table whose key did not come. With `prune` they are the `deleted`.
    missing: int = 0


def plain_fields(table_id: str, new_fields: Sequence[NewField]) -> list[Field]:
    check_count(len(new_fields))
    fields = [
        Field(table_id=table_id, name=new.name, type=new.type, position=at, number=at, slot=at)
        for at, new in enumerate(new_fields, 1)
    ]
    if len({field.name.casefold() for field in fields}) < len(fields):
        raise Refusal("name_taken")
    for field, new in zip(fields, new_fields, strict=True):
        field.options = read_options(new.type, new.options)
        derive_plain(field)
    return fields


class Load:
    def __init__(self, hidden: Table, fields: list[Field], new: list[NewField] | None) -> None:
        self.hidden, self.fields, self.new_fields = hidden, fields, new
        self.inserted = self.updated = 0
        self.key: Field | None = None
        self.prune = False
        # By key: the records that no row has matched yet, and the keys that have come.
        self.unmatched: dict[str, int] = {}
        self.seen: set[str] = set()

    @classmethod
    def new(cls, user_id: int, run_id: str, name: str, new_fields: Sequence[NewField]) -> Load:
        fields = plain_fields(table_id := new_id(), new_fields)
        store = ddl.create_records({field.slot: field.kind for field in fields}, run_id)
        return cls(Table(id=table_id, name=name, store=store), fields, list(new_fields))

    @classmethod
    def into(
        cls,
        user_id: int,
        run_id: str,
        table_id: str,
        field_ids: Sequence[str],
        key: str | None = None,
        prune: bool = False,
    ) -> Load:
        ours = Table.objects.filter(pk=table_id, loader=run_id).exists()
        with editing(user_id, table_id, while_loading=ours) as sheet:
            fields = [sheet.field(each) for each in field_ids]
            if computed := next((field.name for field in fields if field.computed), None):
                message = _("“%s” is computed, and cannot be written.") % computed
                raise Refusal("invalid_value", message, field=computed)
            table = sheet.table
            kinds = {slot: field.kind for slot, field in fields_by_slot(table).items()}
            table.loader = run_id
            table.save(update_fields=["loader"])
            store = ddl.create_records(kinds, run_id)
        names = ", ".join(["id", "version", *(f"c{slot}, e{slot}" for slot in kinds)])
        for span in rows.spans(0, table.last_id, brief=True):
            some = f"FROM {table.store} WHERE {sql.between(*span)('id')}"
            sql.execute(f"INSERT INTO {store} ({names}) SELECT {names} {some}")
        table.store = store  # only in this copy, which is never saved
        load = cls(table, fields, None)
        if key:
            load.key, load.prune = sheet.field(key), prune
            load.index(load.key)
        return load

    def index(self, key: Field) -> None:
        for span in rows.spans(0, self.hidden.last_id):
            ids, _versions, (column,) = rows.read(self.hidden, [key], sql.between(*span))
            for record, text in zip(ids, column.values, strict=True):
                if text is not None and self.unmatched.setdefault(text, record) != record:
                    raise repeated(key, text)

    def add(
        self, columns: Sequence[Sequence[Stored]], errors: Mapping[tuple[int, int], str] = {}
    ) -> None:
        """Stored values, which are not validated. `errors` is by row and column."""
        count = len(columns[0]) if columns else 0
        whole = [Column(list(values), []) for values in columns]
        for (row, at), code in errors.items():
            whole[at] = whole[at] if whole[at].errors else Column(whole[at].values, [None] * count)
            whole[at].values[row], whole[at].errors[row] = None, code
        size = max(CELLS_AT_ONCE // len(self.fields), 1) if sql.on_sqlite() else max(count, 1)
        for start in range(0, count, size):
            piece = [
                Column(c.values[start : start + size], c.errors[start : start + size])
                for c in whole
            ]
            self.insert(self.merge(self.key, piece) if self.key else piece)

    def insert(self, columns: list[Column]) -> None:
        hidden, count = self.hidden, len(columns[0].values)
        check_room(hidden.record_count + self.inserted + count)
        ids = range(hidden.last_id + 1, hidden.last_id + count + 1)
        by_slot = {field.slot: c for field, c in zip(self.fields, columns, strict=True)}
        with transaction.atomic():
            rows.insert(hidden.store, ids, by_slot)
        hidden.last_id, self.inserted = hidden.last_id + count, self.inserted + count

    def merge(self, key: Field, columns: list[Column]) -> list[Column]:
        """Updates the records that differ from the row with their key. Gives the other rows."""
        columns = [Column(c.values, c.errors or [None] * len(c.values)) for c in columns]
        places, others = {}, []
        for at, text in enumerate(columns[self.fields.index(key)].values):
            if text is None or text in self.seen:
                raise repeated(key, text or "")
            self.seen.add(text)
            if record := self.unmatched.pop(text, None):
                places[record] = at
            else:
                others.append(at)
        ids, _versions, old = rows.read(self.hidden, self.fields, sql.among(places))
        before, after = (
            list(zip(*(part for c in side for part in c), strict=True)) for side in (old, columns)
        )
        differing = [key for key, row in zip(ids, before, strict=True) if row != after[places[key]]]
        if differing:
            new = picked(columns, [places[record] for record in differing])
            with transaction.atomic():
                rows.update(self.hidden.store, differing, list(zip(self.fields, new, strict=True)))
                rows.raise_versions(self.hidden.store, differing)
        self.updated += len(differing)
        return picked(columns, others)

    def finish(self) -> Loaded:
        gone = list(self.unmatched.values()) if self.prune else []
        for after, until in rows.spans(0, len(gone), brief=True):
            rows.delete(self.hidden.store, sql.among(gone[after:until]))
        rows.survey(self.hidden.store)
        return Loaded(
            table_id=self.hidden.pk,
            name=self.hidden.name,
            store=self.hidden.store,
            fields=self.new_fields,
            last_id=self.hidden.last_id,
            inserted=self.inserted,
            updated=self.updated,
            deleted=len(gone),
            missing=len(self.unmatched),
        )

    def discard(self) -> None:
        rows.drop(self.hidden.store)


def picked(columns: Sequence[Column], places: Sequence[int]) -> list[Column]:
    return [Column(*([part[at] for at in places] for part in column)) for column in columns]


def repeated(key: Field, text: str) -> Refusal:
    message = _("“%(field)s” cannot be the key: “%(value)s” is empty or occurs twice.")
    return Refusal(
        "invalid_value", message % {"field": key.name, "value": text[:60]}, field=key.name
    )


@transaction.atomic
def publish(user_id: int, author: Author, loads: Sequence[Loaded]) -> None:
    for loaded in loads:
        if loaded.fields is None:
            swap(user_id, author, loaded)
            continue
        table = Table.objects.create(
            id=loaded.table_id,
            owner_id=user_id,
            name=loaded.name[:200],
            store=loaded.store,
            record_count=loaded.inserted,
            last_id=loaded.last_id,
            last_slot=len(loaded.fields),
            width=len(loaded.fields),
        )
        Field.objects.bulk_create(plain_fields(table.pk, loaded.fields))
        author.change(user_id, table, Action.CREATE).save()


def swap(user_id: int, author: Author, loaded: Loaded) -> None:
    with editing(user_id, loaded.table_id, while_loading=True) as sheet:
        if (table := sheet.table).loader != author.run_id:
            raise Refusal("cancelled")
        table.loader = ""
        sheet.schema.touched.add(table.pk)
        if not (loaded.inserted or loaded.updated or loaded.deleted):
            return
        # Only the last load can be undone, since each keeps a copy of the table.
        standing(table).filter(record=0, action=Action.LOAD).update(overwritten=True)
        before = {name: getattr(table, name) for name in ("store", "record_count", "width")}
        change = author.change(user_id, table, Action.LOAD, before=before)
        change.after = table.last_slot
        change.save()
        table.store, table.last_id = loaded.store, loaded.last_id
        table.record_count += loaded.inserted - loaded.deleted
        table.width = len(fields_by_slot(table))
        outdate_table(sheet.schema, table.pk)
