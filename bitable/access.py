"""Who may do what to a table. Every service begins here."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import cast, get_args

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from bitable import live, runs
from bitable.models import Change, Field, Share, Table
from bitable.recalc.catching_up import catch_up, is_neglected
from bitable.schema import Schema, load_engine
from bitable.shapes.tables import Role
from chat.errors import Refusal
from chat.models import Run

RANKS = get_args(Role)


def readable_tables(user_id: int) -> QuerySet[Table]:
    shared = Share.objects.filter(user_id=user_id).values("table_id")
    return Table.objects.filter(Q(owner_id=user_id) | Q(pk__in=shared))


def roles_in(schema: Schema, user_id: int) -> dict[str, Role]:
    roles: dict[str, Role] = {
        key: "owner" for key, table in schema.tables.items() if table.owner_id == user_id
    }
    if others := schema.tables.keys() - roles.keys():
        shares = Share.objects.filter(user_id=user_id, table__in=others)
        roles |= {share.table_id: cast(Role, share.role) for share in shares}
    return roles


def sheets_of(user_id: int, tables: Sequence[Table]) -> list["Sheet"]:
    """With the same few queries for any number. One that has just gone is left out."""
    whole = Schema.of_families({table.family for table in tables})
    roles, schemas = roles_in(whole, user_id), whole.by_family()
    return [
        Sheet(schemas[whole.tables[table.pk].family], user_id, table.pk, roles=roles)
        for table in tables
        if table.pk in roles
    ]


class Sheet:
    """A table as one user may see it."""

    def __init__(
        self,
        schema: Schema,
        user_id: int,
        table_id: str,
        need: Role = "viewer",
        roles: dict[str, Role] | None = None,
    ) -> None:
        self.schema, self.user_id = schema, user_id
        # After `editing`: the run that recalculates what the edit left stale.
        self.run_id: str | None = None
        self.roles = roles or roles_in(schema, user_id)
        if table_id not in self.roles:
            raise Refusal("not_found")
        self.table, self.role = schema.tables[table_id], self.roles[table_id]
        if RANKS.index(self.role) < RANKS.index(need):
            only_owner = _("Only the table's owner can do that.")
            raise Refusal(
                "forbidden", only_owner if need == "owner" else _("You can only view it.")
            )

    @cached_property
    def restricted(self) -> set[str]:
        """The family's fields that are in, or draw on, a table that the user cannot read."""
        closed = self.schema.tables.keys() - self.roles.keys()
        direct = {
            key
            for key, field in self.schema.fields.items()
            if field.table_id in closed or field.options.get("table") in closed
        }
        return direct | {field.pk for field in self.schema.downstream(direct)} if direct else set()

    @property
    def all_fields(self) -> list[Field]:
        return self.schema.of(self.table.pk)

    @property
    def fields(self) -> list[Field]:
        return [field for field in self.all_fields if field.pk not in self.restricted]

    @cached_property
    def names(self) -> dict[str, Field]:
        """By id, by name and by name in lower case."""
        fields = self.all_fields
        return {key: each for each in fields for key in (each.name.lower(), each.name, each.pk)}

    def forget(self) -> None:
        """For when the fields have changed."""
        vars(self).pop("names", None)
        vars(self).pop("restricted", None)

    def field(self, key: str) -> Field:
        if not (field := self.names.get(key) or self.names.get(key.strip().lower())):
            message = _("The table has no field named “%s”.") % key[:200]
            raise Refusal("unknown_field", message, field=key[:200])
        self.permit([field])
        return field

    def permit(self, fields: Iterable[Field]) -> None:
        for field in fields:
            if field.pk in self.restricted:
                message = _("“%s” draws on a table that you cannot read.") % field.name
                raise Refusal("forbidden", message, field=field.name)


def open_table(user_id: int, table_id: str, need: Role = "viewer") -> Sheet:
    """For reading. What has gone out of date is first recalculated, or marked as pending."""
    sheet = Sheet(Schema.read(table_id), user_id, table_id, need)
    if is_neglected(sheet.schema):
        with editing(user_id, table_id, need, while_loading=True) as sheet:
            pass
    return sheet


def find_table(user_id: int, key: str, need: Role = "viewer", run_id: str = "") -> Sheet:
    """By id, or else by name. Of namesakes, one that the run's conversation made is meant."""
    names = dict(readable_tables(user_id).values_list("pk", "name"))
    same = [pk for pk, name in names.items() if name.casefold() == key.strip().casefold()]
    found = [key] if key in names else same
    if not found:
        raise Refusal("not_found", _("There is no table “%s”.") % key[:200])
    if len(found) > 1:
        chat = Run.objects.filter(conversation__runs=run_id).values("pk")
        made = Change.objects.filter(table__in=found, record=0, action=Change.Action.CREATE)
        found = list(made.filter(run__in=chat).values_list("table_id", flat=True)) or found
    if len(found) > 1:
        message = _("Several tables have that name. Give the id of one: %s.")
        raise Refusal("invalid_request", message % ", ".join(found))
    return open_table(user_id, found[0], need)


@contextmanager
def editing(
    user_id: int,
    table_id: str,
    need: Role = "editor",
    *,
    linking: Sequence[str] = (),
    while_loading: bool = False,
) -> Iterator[Sheet]:
    """One transaction, as the family's only writer. `linking` are tables that join the family."""
    load_engine()
    with transaction.atomic():
        joining = (
            [each.pk for each in readable_tables(user_id).filter(pk__in=linking)] if linking else []
        )
        sheet = Sheet(Schema.locked(table_id, *joining), user_id, table_id, need)
        if not while_loading and runs.is_going(sheet.table.loader):
            raise Refusal("table_busy")
        yield sheet
        sheet.run_id = catch_up(sheet.schema, user_id)
        sheet.schema.save()
        sheet.forget()
        live.wake_on_commit()


def require_current(fields: Iterable[Field]) -> None:
    for field in fields:
        if field.stale:
            message = _("“%s” is still being recalculated. Try again in a moment.") % field.name
            raise Refusal("recalculating", message, field=field.name)
