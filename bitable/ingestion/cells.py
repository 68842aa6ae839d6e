"""What every reader gives: sheets of cells, as the input has them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import zip_longest
from typing import Literal, NamedTuple

from django.utils.translation import gettext as _

from bitable.ingestion.limits import check_size
from bitable.storage.cells import duration_json, seconds_text
from chat.errors import Refusal

# An empty cell is "", and an error is its name.
Cell = str | bool | int | float | Decimal | date | datetime | time | timedelta
ERRORS = frozenset(
    ["#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#SPILL!", "#CALC!"]
)
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True)
class Hint:
    """What the input declares about a column. `digits` is the width of a format like 0000."""

    type: Literal["text", "currency", "percent"]
    symbol: str = ""
    digits: int = 0


class Merge(NamedTuple):
    """A cell that is merged down from its first row to its last."""

    column: int
    first: int
    last: int


@dataclass
class Sheet:
    name: str
    columns: list[Sequence[Cell]]
    # How many empty rows and columns the input has before these.
    top: int = 0
    left: int = 0
    # The records, where the input declares them. Their names are in the row above.
    records: range | None = None
    hints: dict[int, Hint] = field(default_factory=dict)
    merges: list[Merge] = field(default_factory=list)
    # What was between the cells, if they were text. It suggests a decimal mark.
    delimiter: str = ""
    notes: list[str] = field(default_factory=list)
    # The names of all the input's sheets.
    siblings: list[str] = field(default_factory=list)

    @property
    def height(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def row(self, index: int) -> list[Cell]:
        return [column[index] for column in self.columns]


def transpose(rows: Sequence[Sequence[Cell]]) -> list[Sequence[Cell]]:
    check_size(len(rows), max(map(len, rows), default=0))
    return list(zip_longest(*rows, fillvalue=""))


def no_such_sheet(wanted: str, names: Sequence[str]) -> Refusal:
    message = _("There is no sheet “%(wanted)s”. The file has: %(names)s.")
    return Refusal("invalid_request", message % {"wanted": wanted, "names": ", ".join(names)})


def is_blank(cell: Cell) -> bool:
    return isinstance(cell, str) and not cell.strip()


def as_text(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    match cell:
        case bool():
            return "TRUE" if cell else "FALSE"
        case float():
            return f"{Decimal(repr(cell)):f}".removesuffix(".0")
        case Decimal():
            return f"{cell:f}"
        case date() | time():
            return cell.isoformat()
        case timedelta():
            return str(duration_json(seconds_text(cell)))
    return str(cell)


def printable(text: str) -> str:
    """For what is shown of an input. A cell that holds such a character is refused."""
    return UNSTORABLE.sub("\ufffd", text)
