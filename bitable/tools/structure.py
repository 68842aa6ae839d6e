"""Tools that make and change tables and their fields."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, JsonValue

from bitable import tables
from bitable.access import open_table
from bitable.fields import changing
from bitable.shapes.fields import FieldChange, NewField, PlainType
from bitable.shapes.tables import NewTable
from bitable.tools.base import Written, author, find, writer
from bitable.tools.describing import description, listing
from bitable.tools.writing import Objects, apply, inserts
from chat.protocol import Shape
from chat.protocol.tables import TableWritten
from chat.tools.tool import Use

Type = Literal[PlainType, "formula"]


class Column(Shape):
    model_config = ConfigDict(extra="forbid")

    name: str
    type: Type | None = None
    formula: str | None = None
    choices: list[str] | None = None

    @property
    def kind(self) -> Type | None:
        return "formula" if self.formula else self.type

    @property
    def options(self) -> dict[str, JsonValue]:
        return {"choices": list(self.choices)} if self.choices else {}

    def as_new(self) -> NewField:
        kind = self.kind or ("single_select" if self.choices else "text")
        return NewField(name=self.name, type=kind, formula=self.formula, options=self.options)


@writer
def create_table(
    use: Use,
    name: str,
    fields: Annotated[
        Objects, Field(description="[{name, type, formula?, choices?}], as in set_field")
    ],
    records: Objects = (),
) -> Written:
    """Create a table for the user to keep."""
    user_id = use.principal.user_id
    new = NewTable(name=name, fields=[Column.model_validate(each).as_new() for each in fields])
    table = tables.create_table(user_id, new.name, new.fields or [], author(use))
    if records:
        apply(use, open_table(user_id, table.pk), inserts(use))
    return Written(
        text=listing([description(open_table(user_id, table.pk))]),
        event=TableWritten(table_id=table.pk, name=table.name, action="created"),
    )


@writer
def set_field(
    use: Use,
    table: str,
    name: str,
    type: Type | None = None,
    formula: Annotated[str, Field(description="Such as {Price} * {Qty}")] = "",
    choices: Sequence[str] = (),
    rename_to: str = "",
) -> Written:
    """Add a field to a table, or change the one of that name."""
    sheet, name = find(use, table, "editor"), name.strip()
    column = Column(name=name, type=type, formula=formula or None, choices=list(choices))
    if name.lower() not in sheet.names and not rename_to:
        changing.add_field(sheet.user_id, sheet.table.pk, column.as_new(), author(use))
        return Written.change(sheet, f"Added the field {name}.")
    field = sheet.field(name)
    change = FieldChange(
        name=rename_to or None,
        type=column.kind,
        formula=column.formula,
        options=field.options | column.options if choices else None,
    )
    changing.change_field(sheet.user_id, sheet.table.pk, field.pk, change, author(use))
    lost = " Cells that do not fit its new type are emptied." * (type not in (None, field.type))
    return Written.change(sheet, f"Changed the field {name}.{lost}")


@writer
def delete_field(use: Use, table: str, name: str) -> Written:
    """Delete a field of a table."""
    field = (sheet := find(use, table, "editor")).field(name)
    changing.delete_field(sheet.user_id, sheet.table.pk, field.pk, author(use))
    return Written.change(sheet, f"Deleted the field {field.name}.")


@writer
def delete_table(use: Use, table: str) -> Written:
    """Move a whole table to the trash."""
    sheet = find(use, table, "owner")
    event = TableWritten(table_id=sheet.table.pk, name=sheet.table.name, action="deleted")
    tables.delete_table(sheet.user_id, sheet.table.pk, author(use))
    return Written(text=f"Deleted the table {event.name}.", event=event)
