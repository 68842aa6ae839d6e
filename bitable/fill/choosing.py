"""Which cells a fill may write, and what the model is shown of their records."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _

from bitable.access import Sheet, open_table, require_current
from bitable.fill.shapes import MAX_ROWS, Order
from bitable.history import provenance
from bitable.models import Field
from bitable.records import reading
from bitable.records.edits import EMPTY, Edits, read_cells
from bitable.storage import rows, sql
from bitable.tools.describing import cell, encoded
from chat.errors import Refusal
from chat.protocol import Shape

AT_ONCE = 2000


class Chosen(Shape):
    ids: list[int]


@dataclass(frozen=True)
class Row:
    """`wanted` are the fields that it still needs, and `text` shows its `inputs` to the model."""

    id: int
    sheet: Sheet
    wanted: Sequence[Field]
    inputs: Sequence[str]
    text: str


def open_cells(
    sheet: Sheet, fields: Sequence[Field], ids: Collection[int], overwrite: bool
) -> dict[int, list[Field]]:
    """By record, the cells that are empty or, with `overwrite`, a run's. Never a person's."""
    edits, there = Edits(), rows.versions(sheet.table, sql.among(ids))
    for field in fields:
        cells = read_cells(sheet, field, there).items()
        edits.cells[field] = {key: EMPTY for key, held in cells if overwrite or held == EMPTY}
    provenance.spare_people(sheet, edits)
    wanted = {key: [field for field in fields if key in edits.cells[field]] for key in ids}
    return {key: some for key, some in wanted.items() if some}


def choose(order: Order) -> Chosen:
    sheet = open_table(order.user_id, order.table_id, "editor")
    fields, ids = [sheet.field(key) for key in order.fields], reading.matching_ids(sheet, order)
    if order.ids is not None:
        ids = list(filter(set(order.ids).__contains__, ids))
    chosen: list[int] = []
    for start in range(0, len(ids), AT_ONCE):
        chosen += open_cells(sheet, fields, ids[start : start + AT_ONCE], order.overwrite)
        if len(chosen) > MAX_ROWS:
            message = _("One run fills at most %s records. Choose some with a filter.")
            raise Refusal("table_limit", message % f"{MAX_ROWS:,}")
    return Chosen(ids=chosen)


def read_rows(order: Order, ids: Sequence[int]) -> dict[int, Row]:
    """Without the records that have been filled or deleted since they were chosen."""
    sheet = open_table(order.user_id, order.table_id, "editor")
    fields = [sheet.field(key) for key in order.fields]
    if order.inputs is None:
        # What follows from the answer would only mislead.
        following = sheet.schema.downstream(order.fields)
        inputs = [field for field in sheet.fields if field not in following]
    else:
        inputs = [sheet.field(key) for key in order.inputs]
    wanted = open_cells(sheet, fields, ids, order.overwrite)
    records = reading.records(sheet, list(wanted))
    require_current(inputs)
    found = {}
    for record in records:
        names = [field.name for field in inputs if field not in wanted[record.id]]
        cells = {name: value for name in names if (value := cell(record, name)) not in (None, [])}
        found[record.id] = Row(record.id, sheet, wanted[record.id], names, encoded(cells))
    return found
