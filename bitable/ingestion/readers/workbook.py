"""xlsx, xls, xlsb and ods, through calamine."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, cast
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile, is_zipfile
from zlib import error as ZlibError

from django.utils.translation import gettext as _
from pydantic_core import to_json

from bitable.ingestion.cells import Cell, Sheet, no_such_sheet
from bitable.ingestion.limits import (
    MAX_CELLS,
    MAX_SHEETS,
    MAX_UNPACKED,
    check_size,
    memory_cap,
    too_many_cells,
)
from bitable.ingestion.numbers import MOST_DIGITS
from bitable.ingestion.readers import xlsx
from bitable.ingestion.readers.merges import merges_of
from chat.errors import Refusal

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

# Calamine takes this much for every cell between the first and the last, even an empty one.
# Under a cap on memory, a tiny file that spans gigabytes of them ends the process at once.
CELL_BYTES = 32
# Few enough rows to be turned into columns while they are in the processor's cache.
BATCH = 500
# Of a number's 16 or more digits, at least eight are on one side of its point.
MANY_DIGITS = re.compile(rb"[0-9]{8}")


def read(path: Path, wanted: str | None) -> Iterator[Sheet]:
    from python_calamine import SheetTypeEnum, load_workbook

    with explained():
        memory = MAX_CELLS * CELL_BYTES + 8 * unpacked_size(path) + 2**26
        with memory_cap(memory):
            book = load_workbook(path)
        exact = is_zipfile(path) and xlsx.is_export(path)
    with book:
        names = [each.name for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        if wanted and wanted not in names:
            raise no_such_sheet(wanted, names)
        if not wanted and len(names) > MAX_SHEETS:
            raise Refusal("too_large", _("There are more than %s sheets. Name one.") % MAX_SHEETS)
        for name in [wanted] if wanted else names:
            with explained():
                sheet = load_sheet(book, name, memory, exact)
                if sheet.columns and is_zipfile(path):
                    xlsx.annotate(path, sheet)
                sheet.merges = merges_of(path, book, sheet)
            sheet.siblings = names
            yield sheet


@contextmanager
def explained() -> Iterator[None]:
    from python_calamine import CalamineError, PasswordError

    try:
        yield
    except PasswordError:
        message = _("The workbook has a password. Save a copy without one.")
        raise Refusal("unreadable_file", message) from None
    except CalamineError as error:
        raise (too_many_cells() if "limit exceeded" in str(error) else damaged()) from None
    except (BadZipFile, ParseError, ZlibError, NotImplementedError, EOFError):
        raise damaged() from None
    except BaseException as error:
        if type(error).__name__ == "PanicException":  # Rust's, which cannot be imported
            raise damaged() from None
        raise


def damaged() -> Refusal:
    return Refusal("unreadable_file", _("The file is damaged, or is no workbook."))


def unpacked_size(path: Path) -> int:
    if not is_zipfile(path):
        return path.stat().st_size
    with ZipFile(path) as archive:
        if (size := sum(part.file_size for part in archive.infolist())) > MAX_UNPACKED:
            message = _("Unpacked, the workbook is larger than %s MiB.")
            raise Refusal("too_large", message % (MAX_UNPACKED // 2**20))
    return size


def load_sheet(book: "CalamineWorkbook", name: str, memory: int, exact: bool) -> Sheet:
    with memory_cap(memory):
        found = book.get_sheet_by_name(name, load_merged_cells=False)
    check_size(found.height, found.width)
    (top, left), columns = found.start or (0, 0), [list[Cell]() for _ in range(found.width)]
    # These rows start with the empty ones above the first cell.
    rows = islice(found.iter_rows(preserve_errors=True), top, None)
    while batch := list(islice(rows, BATCH)):
        for column, cells in zip(columns, zip(*batch, strict=True), strict=True):
            column += as_shown(cells, exact)
    return Sheet(name, list(columns), top=top, left=left)


def as_shown(column: Sequence[object], exact: bool) -> Sequence[Cell]:
    """Errors get their names, and fractions lose the noise past a spreadsheet's digits."""
    from python_calamine import CellError

    if CellError in (types := set(map(type, column))):
        column = [cell.value if isinstance(cell, CellError) else cell for cell in column]
    if float in types and not exact and MANY_DIGITS.search(to_json(column)):
        column = [
            float(f"{cell:.{MOST_DIGITS}g}") if type(cell) is float and cell % 1 else cell
            for cell in column
        ]
    return cast(Sequence[Cell], column)
