"""From a sheet of cells to typed columns, with an account of what is not in them."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _

from bitable.ingestion.cells import Cell, Sheet, as_text, is_blank, printable
from bitable.ingestion.columns import Chooser
from bitable.ingestion.drafts import Column, Draft
from bitable.ingestion.header import names_of
from bitable.ingestion.layout import Layout, lay_out
from bitable.ingestion.merging import fill_down
from bitable.ingestion.options import Options
from bitable.ingestion.shapes import LeftOut, Question

MOST_LISTED = 500


@dataclass(frozen=True)
class Parsed:
    """Rows count as the input does, from 0."""

    name: str
    siblings: list[str]
    header_row: int | None
    rows: Sequence[int]
    columns: list[Column]
    skipped: list[str]
    left_out: list[LeftOut]
    left_out_count: int
    questions: list[Question]
    notes: list[str]
    # The whole text of a sheet that has a single cell.
    remark: str
    # What it takes to bring left-out rows in later.
    places: list[int]
    delimiter: str
    settled: Options


def parse(sheet: Sheet, options: Options, usual_names: Sequence[str] = ()) -> Parsed:
    """`usual_names` are for a sheet that has no header."""
    layout = lay_out(sheet, options)
    used = used_columns(sheet, layout)
    names = names_of(
        [sheet.row(index)[used.start : used.stop] for index in layout.headers], len(used)
    )
    if not layout.headers:
        names = [*usual_names[: len(names)], *names[len(usual_names) :]]
    named = dict(zip(used, names, strict=True))
    merged = fill_down(sheet, layout, named, options)
    cells = [pick(column, layout.records) for column in sheet.columns]
    for place in padded(sheet, layout):
        cells[place] = [as_text(cell).rstrip() for cell in cells[place]]
    places = [place for place in used if options.type_of(named[place]) != "skip"]
    drafts = [Draft(named[at], cells[at], sheet.hints.get(at), options) for at in places]
    rows = [index + sheet.top for index in layout.records] if sheet.top else layout.records
    chooser = Chooser(drafts, options, rows, sheet.delimiter)
    is_one_cell = len(used) == len(layout.headers) == 1 and not (rows or layout.left_out)
    return Parsed(
        name=sheet.name,
        siblings=sheet.siblings,
        header_row=layout.headers[-1] + sheet.top if layout.headers else None,
        rows=rows,
        columns=chooser.columns(),
        skipped=[name for place, name in named.items() if place not in places],
        left_out=[
            LeftOut(row=index + sheet.top, reason=reason, cells=shown(sheet.row(index)))
            for index, reason in layout.left_out[:MOST_LISTED]
        ],
        left_out_count=len(layout.left_out),
        questions=chooser.questions,
        notes=[*sheet.notes, *merged, *overlong(sheet, layout, cells)],
        remark=shown(sheet.row(layout.headers[0]))[-1] if is_one_cell else "",
        places=places,
        delimiter=sheet.delimiter,
        settled=chooser.settled(),
    )


def pick(column: Sequence[Cell], rows: Sequence[int]) -> Sequence[Cell]:
    if rows and rows[-1] - rows[0] == len(rows) - 1:
        return column[rows[0] : rows[-1] + 1]
    return list(map(column.__getitem__, rows))


def padded(sheet: Sheet, layout: Layout) -> list[int]:
    """The columns that spaces bring to one width, as their names show."""
    names = sheet.row(layout.headers[-1]) if sheet.delimiter and layout.headers else []
    return [place for place, name in enumerate(names) if as_text(name).endswith("  ")]


def used_columns(sheet: Sheet, layout: Layout) -> range:
    """All but the empty ones on either side."""
    used = [
        place
        for place, column in enumerate(sheet.columns)
        if not all(map(is_blank, pick(column, layout.headers)))
        or not all(map(is_blank, pick(column, layout.records)))
    ]
    return range(used[0], used[-1] + 1) if used else range(0)


def shown(row: Sequence[Cell]) -> list[str]:
    texts = [printable(as_text(cell)) for cell in row]
    while texts and not texts[-1].strip():
        texts.pop()
    return texts


def overlong(sheet: Sheet, layout: Layout, cells: Sequence[Sequence[Cell]]) -> list[str]:
    """In text, more cells than names often means a delimiter that was not quoted."""
    if not (sheet.delimiter and layout.headers):
        return []
    width = max(len(shown(sheet.row(index))) for index in layout.headers)
    extra = (at for each in cells[width:] for at, cell in enumerate(each) if not is_blank(cell))
    if (place := next(extra, None)) is None:
        return []
    message = _("Row %s has more cells than there are names. Check that its values have not moved.")
    return [message % (layout.records[place] + 1)]
