from datetime import datetime
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field, JsonValue

from bitable.limits import MAX_OPERATIONS
from bitable.shapes.keys import RecordId, Version
from chat.protocol import Shape

# A request's numbers with a fraction are read as `Decimal`, so that no digit is lost.
Cells = dict[str, JsonValue | Decimal]


class Record(Shape):
    """`pending` names the fields being recalculated, and `written` the run that wrote a cell."""

    id: int
    version: int
    fields: dict[str, JsonValue]
    errors: dict[str, str] = {}
    pending: list[str] = []
    written: dict[str, str] = {}


class Records(Shape):
    results: list[Record]
    total: int
    revision: int
    offset: int = 0
    next: str | None = None


class Insert(Shape):
    op: Literal["insert"] = "insert"
    fields: Cells = {}


class Update(Shape):
    op: Literal["update"] = "update"
    id: RecordId
    fields: Cells
    version: Version | None = None


class Delete(Shape):
    op: Literal["delete"] = "delete"
    id: RecordId
    version: Version | None = None


Operation = Insert | Update | Delete


class Batch(Shape):
    operations: list[Annotated[Operation, Field(discriminator="op")]] = Field(
        max_length=MAX_OPERATIONS
    )


class Applied(Shape):
    """`ids` has one record for each operation."""

    ids: list[int]
    run_id: str | None = None
    trash_id: str | None = None


class Provenance(Shape):
    field: str
    run_id: str
    conversation_id: str | None
    model: str
    sources: list[JsonValue]
    at: datetime


class Undone(Shape):
    """`kept` counts the changes left alone because of what was done after them."""

    undone: int
    kept: int
