"""Finds the cells of a workbook that are merged down over several rows."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree.ElementTree import iterparse
from zipfile import ZipFile, is_zipfile

from bitable.ingestion.cells import Merge, Sheet
from bitable.ingestion.readers import xlsx

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

CHUNK = 2**20
XLSX_MERGE = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})["']""")
ODS_CONTENT, ODS = "content.xml", "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
ODS_MERGE = re.compile(rb"""number-rows-spanned=["'](?:[2-9]|1\d)""")


def merges_of(path: Path, book: "CalamineWorkbook", sheet: Sheet) -> list[Merge]:
    if not any("" in column for column in sheet.columns):
        return []
    within = (
        Merge(column - sheet.left, first - sheet.top, min(last - sheet.top, sheet.height - 1))
        for column, first, last in declared(path, book, sheet.name)
    )
    return [m for m in within if 0 <= m.column < len(sheet.columns) and 0 <= m.first < m.last]


def declared(path: Path, book: "CalamineWorkbook", name: str) -> Iterator[Merge]:
    """Calamine has none for ods, and for xlsx would take half as long again as reading it."""
    if is_zipfile(path):
        with ZipFile(path) as archive:
            if ODS_CONTENT in archive.namelist():
                yield from in_ods(archive, name)
                return
            if xlsx.WORKBOOK in archive.namelist():
                yield from in_xlsx(archive, name)
                return
    ranges = book.get_sheet_by_name(name, load_merged_cells=True).merged_cell_ranges
    yield from (Merge(column, first, last) for (first, column), (last, _right) in ranges)


def search(archive: ZipFile, part: str, pattern: re.Pattern[bytes]) -> Iterator[re.Match[bytes]]:
    """Within tags, and without parsing the XML."""
    with archive.open(part) as stream:
        rest = b""
        while chunk := stream.read(CHUNK):
            whole, _, rest = (rest[-CHUNK:] + chunk).rpartition(b">")
            yield from pattern.finditer(whole)


def in_xlsx(archive: ZipFile, name: str) -> Iterator[Merge]:
    for part in xlsx.parts_of(archive, name):
        for found in search(archive, part, XLSX_MERGE):
            yield Merge(xlsx.column_number(found[1].decode()), int(found[2]) - 1, int(found[3]) - 1)


def in_ods(archive: ZipFile, name: str) -> Iterator[Merge]:
    if not any(search(archive, ODS_CONTENT, ODS_MERGE)):
        return
    row, found = 0, list[Merge]()
    with archive.open(ODS_CONTENT) as stream:
        for _event, tag in iterparse(stream):
            if tag.tag == f"{ODS}table-row":
                column = 0
                for cell in tag:
                    if (span := count(cell.get(f"{ODS}number-rows-spanned"))) > 1:
                        found.append(Merge(column, row, row + span - 1))
                    column += count(cell.get(f"{ODS}number-columns-repeated"))
                row += count(tag.get(f"{ODS}number-rows-repeated"))
                tag.clear()
            elif tag.tag == f"{ODS}table":
                if tag.get(f"{ODS}name") == name:
                    yield from found
                    return
                row, found = 0, []


def count(text: str | None) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 10 else 1
