"""What an xlsx file declares and calamine does not pass on: number formats and defined tables."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import reduce
from itertools import islice
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from django.utils.translation import gettext as _

from bitable.ingestion.cells import Hint, Sheet
from bitable.ingestion.numbers import CURRENCY

WORKBOOK, STYLES = "xl/workbook.xml", "xl/styles.xml"
OUR_NAME = "AgentKit"
SAMPLE_ROWS = 100
BUILT_IN = {"9": "0%", "10": "0%", "49": "@"}
SYMBOL = re.compile(rf"\[\$([^-\]]+)|\[[^\]]*\]|_.|({CURRENCY})")
LITERAL = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]')
REFERENCE = re.compile(r"([A-Z]{1,3})([0-9]{1,7})")


def annotate(path: Path, sheet: Sheet) -> None:
    with ZipFile(path) as archive:
        for part in parts_of(archive, sheet.name):
            find_table(archive, part, sheet)
            read_formats(archive, part, sheet)


def parts_of(archive: ZipFile, sheet_name: str) -> list[str]:
    """The sheet's part of the archive. In xlsb and ods, none is found."""
    sheets = (tag for tag in tags(archive, WORKBOOK, "sheet") if tag.get("name") == sheet_name)
    keys = [value for tag in sheets for name, value in tag.items() if name.endswith("}id")]
    return [part for key, part in related(archive, WORKBOOK).items() if key in keys]


def is_export(path: Path) -> bool:
    """Whether we wrote it, and no spreadsheet has saved it since."""
    with ZipFile(path) as archive:
        return any(tag.get("appName") == OUR_NAME for tag in tags(archive, WORKBOOK, "fileVersion"))


def tags(archive: ZipFile, part: str, path: str) -> list[Element]:
    if part not in archive.namelist():
        return []
    return fromstring(archive.read(part)).findall(f".//{{*}}{path}")


def related(archive: ZipFile, part: str, kind: str = "") -> dict[str, str]:
    """The parts that this one points to, by their ids."""
    folder, name = posixpath.split(part)
    links = tags(archive, f"{folder}/_rels/{name}.rels", "Relationship")
    found = {
        link.get("Id", ""): posixpath.normpath(posixpath.join(folder, link.get("Target", "")))
        for link in links
        if link.get("Type", "").endswith(kind)
    }
    parts = set(archive.namelist())
    return {key: each.lstrip("/") for key, each in found.items() if each.lstrip("/") in parts}


def find_table(archive: ZipFile, part: str, sheet: Sheet) -> None:
    parts = list(related(archive, part, "/table").values())
    if (
        len(parts) != 1
        or (table := fromstring(archive.read(parts[0]))).get("headerRowCount") == "0"
    ):
        return
    rows = [int(row) - sheet.top for _column, row in REFERENCE.findall(table.get("ref", ""))]
    if len(rows) == 2 and 0 < rows[0] <= sheet.height:
        sheet.records = range(rows[0], rows[1] - (table.get("totalsRowCount") == "1"))


def read_formats(archive: ZipFile, part: str, sheet: Sheet) -> None:
    codes = BUILT_IN | {
        tag.get("numFmtId", ""): tag.get("formatCode", "")
        for tag in tags(archive, STYLES, "numFmts/{*}numFmt")
    }
    styles = enumerate(tags(archive, STYLES, "cellXfs/{*}xf"))
    hints = {str(at): hint_of(codes.get(tag.get("numFmtId", ""), "")) for at, tag in styles}
    seen: dict[int, list[Hint | None]] = defaultdict(list)
    uncomputed = False
    for column, cell in first_cells(archive, part):
        hint = hints.get(cell.get("s", "0"))
        if cell.findtext("{*}v") or cell.find("{*}is") is not None:
            is_number = cell.get("t", "n") == "n"
            # Names and titles have formats of their own, which say nothing about the values.
            if is_number or hint == Hint("text") or column in seen:
                seen[column].append(hint)
        elif cell.find("{*}f") is not None and cell.get("t") != "str":
            uncomputed = True
    for column, found in seen.items():
        hint, times = Counter(found).most_common(1)[0]
        if hint and times * 2 > len(found):
            sheet.hints[column - sheet.left] = hint
    if uncomputed:
        sheet.notes.append(
            _("Formulas without a stored result are empty. Open the file and save it again.")
        )


def first_cells(archive: ZipFile, part: str) -> Iterator[tuple[int, Element]]:
    with archive.open(part) as stream:
        rows = (tag for _event, tag in iterparse(stream) if tag.tag.endswith("row"))
        for row in islice(rows, SAMPLE_ROWS):
            column = -1
            for cell in row:
                found = REFERENCE.fullmatch(cell.get("r", ""))
                column = column_number(found[1]) if found else column + 1
                yield column, cell
            row.clear()


def column_number(letters: str) -> int:
    return reduce(lambda number, letter: number * 26 + ord(letter) - ord("A") + 1, letters, 0) - 1


def hint_of(code: str) -> Hint | None:
    code = code.partition(";")[0]
    if code == "@":
        return Hint("text")
    if re.fullmatch("00+", code):
        return Hint("text", digits=len(code))
    if "%" in LITERAL.sub("", code):
        return Hint("percent")
    symbols = (bracketed or bare for bracketed, bare in SYMBOL.findall(code))
    return next((Hint("currency", symbol) for symbol in symbols if symbol), None)
