"""Changes to records that have been validated, and how they are written."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple, cast

from bitable.access import Sheet
from bitable.models import Field
from bitable.recalc.inline import Dirt, propagate
from bitable.storage import links, rows, sql
from bitable.storage.rows import Column
from bitable.storage.sql import Stored


class Cell(NamedTuple):
    """A link's `value` is the ids that it leads to, in order."""

    value: Stored | list[int] = None
    error: Stored = None


EMPTY = Cell()


def read_cells(sheet: Sheet, each: Field, ids: Collection[int]) -> dict[int, Cell]:
    if each.type == "link":
        found = links.targets(each, sql.among(ids))
        return {record: Cell(found.get(record)) for record in ids}
    there, _versions, (column,) = rows.read(sheet.table, [each], sql.among(ids))
    return dict(zip(there, map(Cell, *column), strict=True))


def as_column(cells: Collection[Cell]) -> Column:
    return Column([cast(Stored, cell.value) for cell in cells], [cell.error for cell in cells])


@dataclass
class Edits:
    inserted: list[int] = field(default_factory=list)
    deleted: list[int] = field(default_factory=list)
    # By field and record, for inserted records too.
    cells: defaultdict[Field, dict[int, Cell]] = field(default_factory=lambda: defaultdict(dict))

    def write(self, sheet: Sheet) -> None:
        table, new, dirt = sheet.table, set(self.inserted), Dirt()
        plain = {each: cells for each, cells in self.cells.items() if not each.computed}
        if new:
            columns = {
                each.slot: as_column([cells.get(record, EMPTY) for record in self.inserted])
                for each, cells in plain.items()
            }
            rows.insert(table.store, self.inserted, columns)
        # The fields of a pasted range have the same records, and share a statement.
        together = defaultdict[tuple[int, ...], list[tuple[Field, Column]]](list)
        for each, cells in plain.items():
            old = {record: cell for record, cell in cells.items() if record not in new}
            together[tuple(old)].append((each, as_column(old.values())))
            dirt.cells[each.pk] = set(cells)
        for ids, changed in together.items():
            rows.update(table.store, ids, changed)
        for link in self.cells.keys() - plain.keys():
            wanted = {key: cast(list[int], c.value or []) for key, c in self.cells[link].items()}
            before = set(links.pairs(link, sql.among(wanted)))
            links.replace(link, wanted)
            moved = before ^ {(source, end) for source, ends in wanted.items() for end in ends}
            dirt.sources[link.pk] = {source for source, _end in moved}
            dirt.targets[link.pk] = {end for _source, end in moved}
        if updated := {record for cells in self.cells.values() for record in cells} - new:
            rows.raise_versions(table.store, list(updated))
        gone = rows.delete(table.store, sql.among(self.deleted)) if self.deleted else 0
        table.record_count += len(new) - gone
        sheet.schema.touched.add(table.pk)
        dirt.inserted[table.pk], dirt.deleted[table.pk] = new, set(self.deleted)
        propagate(sheet.schema, dirt)
