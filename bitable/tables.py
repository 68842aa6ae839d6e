"""Creates, describes, shares and deletes tables."""

from collections.abc import Sequence

from django.contrib.auth import get_user_model
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from bitable import live
from bitable.access import Sheet, editing
from bitable.fields import changing
from bitable.fields.definitions import linked_table, redefined
from bitable.history.provenance import Action, Author
from bitable.models import Origin, Table
from bitable.schema import Schema, load_engine
from bitable.shapes.fields import NewField
from bitable.shapes.tables import NewShare, ShareInfo, TableInfo
from bitable.storage import ddl
from chat.errors import Refusal


def file_names(tables: Sequence[Table]) -> dict[str, str]:
    found = Origin.objects.filter(table__in=tables).values_list("table_id", "details__file_name")
    return {key: str(name) for key, name in found if name}  # SQLite gives "2024" as a number


def describe(sheet: Sheet, files: dict[str, str] | None = None) -> TableInfo:
    """`files` spares a list a query for each table."""
    table = sheet.table
    return TableInfo(
        id=table.pk,
        name=table.name,
        role=sheet.role,
        record_count=table.record_count,
        revision=table.revision,
        file_name=(file_names([table]) if files is None else files).get(table.pk),
        fields=[changing.describe_field(sheet, field) for field in sheet.all_fields],
    )


def create_table(
    user_id: int, name: str, new_fields: Sequence[NewField], author: Author | None = None
) -> Table:
    """A formula can refer to the fields before it, and to any plain one."""
    changing.check_count(len(new_fields))
    load_engine()
    linking = [each for new in new_fields for each in linked_table(new.options)]
    with transaction.atomic():
        table = Table.objects.create(owner_id=user_id, name=name, store=ddl.create_records({}))
        with editing(user_id, table.pk, linking=linking) as sheet:
            for place, new in sorted(enumerate(new_fields), key=lambda each: draws(each[1])):
                changing.add(sheet, new, place)
            if author:
                author.change(user_id, table, Action.CREATE).save()
    return sheet.table


def draws(new: NewField) -> bool:
    return new.type in ("formula", "lookup", "rollup") or bool(new.formula)


def rename_table(user_id: int, table_id: str, name: str) -> None:
    with editing(user_id, table_id, while_loading=True) as sheet:
        sheet.table.name = name
        sheet.schema.touched.add(table_id)


@transaction.atomic
def delete_table(user_id: int, table_id: str, author: Author | None = None) -> None:
    """Moves it to the trash."""
    table = Sheet(Schema.locked(table_id), user_id, table_id, "owner").table
    Table.objects.filter(pk=table_id).update(deleted_at=timezone.now())
    if author:
        author.change(user_id, table, Action.TRASH).save()
    after_deletion(table)


def after_deletion(instance: Table) -> None:
    """However a table goes, what drew on it must not keep its values. A reader recalculates."""
    others = Table.objects.filter(family=instance.family).values_list("pk", flat=True)
    schema = Schema.locked(*others)
    orphans = [
        key
        for key, field in schema.fields.items()
        if field.computed and field.type != "formula" and not schema.route(field)
    ]
    redefined(schema, *orphans)
    schema.save()
    live.wake_on_commit()


def shares_of(sheet: Sheet) -> list[ShareInfo]:
    shares = sheet.table.shares.order_by("id")
    visible = shares if sheet.role == "owner" else shares.filter(user=sheet.user_id)
    found = visible.values_list("user_id", "user__username", "role")
    return [
        ShareInfo.model_validate({"user_id": key, "username": name, "role": role})
        for key, name, role in found
    ]


def share(user_id: int, table_id: str, new: NewShare) -> ShareInfo:
    with editing(user_id, table_id, "owner", while_loading=True) as sheet:
        user = get_user_model().objects.filter(username=new.username, is_active=True).first()
        if not user:
            raise Refusal("unknown_user")
        if user.pk == user_id:
            raise Refusal("invalid_request", _("The table is yours already."))
        sheet.table.shares.update_or_create(user=user, defaults={"role": new.role})
        rights_changed(sheet)
    return ShareInfo(user_id=user.pk, username=new.username, role=new.role)


def unshare(user_id: int, table_id: str, from_id: int) -> None:
    with editing(
        user_id, table_id, "viewer" if from_id == user_id else "owner", while_loading=True
    ) as sheet:
        if not sheet.table.shares.filter(user_id=from_id).delete()[0]:
            raise Refusal("not_found")
        rights_changed(sheet)


def rights_changed(sheet: Sheet) -> None:
    """Fields of linked tables may have become visible or hidden as well."""
    sheet.schema.touched |= sheet.schema.tables.keys()
