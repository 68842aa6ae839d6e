from datetime import datetime
from typing import Literal

from pydantic import Field

from bitable.limits import MAX_FIELDS
from bitable.shapes.fields import FieldInfo, NewField
from bitable.shapes.keys import Name
from chat.protocol import Shape

Role = Literal["viewer", "editor", "owner"]


class NewTable(Shape):
    name: Name
    fields: list[NewField] | None = Field(default=None, max_length=MAX_FIELDS)


class TableInfo(Shape):
    """`file_name` is that of the file from which it was imported."""

    id: str
    name: str
    role: Role
    record_count: int
    revision: int
    fields: list[FieldInfo]
    file_name: str | None = None


class Trashed(Shape):
    """Of records, `name` has the first few titles. `role` is the reader's in the table."""

    id: str
    kind: Literal["table", "field", "records"]
    name: str
    record_count: int | None = None
    table_id: str
    table_name: str
    role: Role
    deleted_at: datetime


class NewShare(Shape):
    username: str = Field(max_length=150)
    role: Literal["viewer", "editor"]


class ShareInfo(NewShare):
    user_id: int
