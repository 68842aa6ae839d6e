"""Tools that write records."""

import json
from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated

from pydantic import Field

from bitable.access import Sheet
from bitable.fill.shapes import NewFill
from bitable.fill.starting import start_fill
from bitable.records import operations
from bitable.shapes.records import Cells, Delete, Insert, Operation, Update
from bitable.tools.base import Written, author, braced, find, writer
from chat.models import Run
from chat.tools.tool import ToolError, Use

Objects = Sequence[dict[str, object]]


def exact_records(use: Use) -> list[Cells]:
    """The call's `records`, read again from the model's text so that no digit is lost."""
    records: list[Cells] = json.loads(use.call.arguments, parse_float=Decimal).get("records", [])
    return records


def inserts(use: Use) -> list[Insert]:
    """A record may also come in the form that query_table shows."""
    return [
        Insert.model_validate(each if isinstance(each.get("fields"), dict) else {"fields": each})
        for each in exact_records(use)
    ]


def apply(use: Use, sheet: Sheet, changes: Sequence[Operation]) -> list[int]:
    if not changes:
        raise ToolError("Give at least one record.")
    return operations.apply(sheet.user_id, sheet.table.pk, changes, author(use)).ids


@writer
def insert_records(
    use: Use, table: str, records: Annotated[Objects, Field(description='[{"Field": value}]')]
) -> Written:
    """Add records to a table."""
    ids = apply(use, sheet := find(use, table, "editor"), inserts(use))
    return Written.change(sheet, f"Inserted {len(ids)} records, with ids {ids[0]} to {ids[-1]}.")


@writer
def update_records(
    use: Use,
    table: str,
    records: Annotated[
        Objects, Field(description='[{"id": 1, "version": 1, "fields": {"Field": value}}]')
    ],
) -> Written:
    """Change cells of records that query_table has shown."""
    updates = [Update.model_validate(each) for each in exact_records(use)]
    ids = apply(use, sheet := find(use, table, "editor"), updates)
    return Written.change(sheet, f"Updated {len(set(ids))} records.")


@writer
def delete_records(use: Use, table: str, ids: Sequence[int]) -> Written:
    """Delete records of a table."""
    deletes = [Delete(id=record) for record in dict.fromkeys(ids)]
    apply(use, sheet := find(use, table, "editor"), deletes)
    return Written.change(sheet, f"Deleted {len(deletes)} records.")


@writer
def fill_table(
    use: Use, table: str, fields: Sequence[str], instruction: str, filter: str = ""
) -> Written:
    """Have a model fill the empty cells of fields, record by record, in the background."""
    sheet = find(use, table, "editor")
    cap = Run.objects.get(pk=use.principal.run_id).max_tokens
    filter = braced(sheet, filter)
    asked = NewFill(instruction=instruction, fields=list(fields), filter=filter, max_tokens=cap)
    start_fill(sheet, asked, lambda name: use.model)
    return Written.change(sheet, "The fill has started. The user can follow it in the table.")
