"""A label that is merged down belongs to each of its rows. An amount must be counted once."""

from collections import defaultdict
from collections.abc import Sequence

from django.utils.translation import gettext as _

from bitable.ingestion.cells import Cell, Hint, Merge, Sheet, as_text, is_blank
from bitable.ingestion.header import SAMPLE, is_year
from bitable.ingestion.kinds import kind_of
from bitable.ingestion.layout import Layout
from bitable.ingestion.numbers import parse_number
from bitable.ingestion.options import Options


def fill_down(sheet: Sheet, layout: Layout, named: dict[int, str], options: Options) -> list[str]:
    """Changes the sheet's columns, and gives a note on each that holds merged numbers."""
    start = layout.headers[-1] + 1 if layout.headers else min(layout.records[:1], default=0)
    by_column, notes = defaultdict[int, list[Merge]](list), []
    for merge in sheet.merges:
        if merge.first >= start and not is_blank(sheet.columns[merge.column][merge.first]):
            by_column[merge.column].append(merge)
    for place in sorted(by_column.keys() & named.keys()):
        column, hint = list(sheet.columns[place]), sheet.hints.get(place)
        merged = [column[merge.first] for merge in by_column[place]]
        is_text = (options.type_of(named[place]) or (hint and hint.type)) == "text"
        numbers = [] if is_text else numbers_in(merged)
        sample = [column[row] for row in layout.records[:SAMPLE] if not is_blank(column[row])]
        if numbers and are_amounts(merged + sample, hint, is_first=place == min(named)):
            message = _(
                "“%s” has merged numbers. Each is in its first row only, so that sums are right. "
                "To have it in every row, make the column text."
            )
            notes.append(message % named[place])
            continue
        if numbers:
            message = _("“%s” has merged numbers. Each was repeated in all its rows, as a label.")
            notes.append(message % named[place])
        for _place, first, last in by_column[place]:
            for row in range(first + 1, last + 1):
                if not is_blank(column[row]):
                    break
                column[row] = column[first]
        sheet.columns[place] = column
    return notes


def numbers_in(cells: Sequence[Cell]) -> list[str]:
    return [as_text(cell).strip() for cell in cells if kind_of(cell) in ("number", "duration")]


def are_amounts(cells: Sequence[Cell], hint: Hint | None, is_first: bool) -> bool:
    """Not so years, codes such as 0071, or the whole numbers with which rows begin."""
    texts = numbers_in(cells)
    if len(texts) * 2 < len(cells) or any(
        (found := parse_number(text, ".")) and found.is_code for text in texts
    ):
        return False
    return bool(hint) or not all(map(str.isdecimal if is_first else is_year, texts))
