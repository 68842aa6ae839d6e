"""Turns what a person or a model gives for a field into a cell."""

from collections.abc import Iterable, Iterator

from django.utils.translation import gettext as _

from bitable.access import require_current
from bitable.limits import MAX_LINKS
from bitable.models import Field
from bitable.records.edits import EMPTY, Cell
from bitable.schema import Schema
from bitable.storage import cells, rows, sql

CHOICES_NAMED = 20


class Validator:
    """For one field. It is shown all the values first, so that a link looks them up at once."""

    def __init__(self, schema: Schema, field: Field, values: Iterable[object]) -> None:
        self.field = field
        selects = field.plain_type.endswith("select")
        self.choices = [each.name for each in field.settings.choices] if selects else []
        self.spellings = {name.lower(): name for name in self.choices}
        self.spellings |= {name: name for name in self.choices}
        self.titled: dict[str, list[int]] = {}
        self.existing: set[int] = set()
        if field.type == "link" and (route := schema.route(field)):
            given = [item for value in values for item in references(value)]
            titles = {item for item in given if isinstance(item, str) and is_storable(item)}
            if titles and route.field:
                require_current([route.field])
            parts = {part.strip() for title in titles for part in title.split(",")}
            self.titled = route.titled(titles | parts)
            ids = (item for item in given if type(item) is int and 0 < item < 2**53)
            self.existing = set(rows.versions(route.table, sql.among(ids)))

    def cell(self, value: object) -> Cell:
        """`ValueError` says why there is none."""
        if self.field.type == "link":
            ids = sorted({each for item in references(value) for each in self.linked(item)})
            if len(ids) > MAX_LINKS:
                raise ValueError(_("A cell links to at most %d records.") % MAX_LINKS)
            return Cell(ids or None)
        if (text := cells.store(self.field.plain_type, value)) is None:
            return EMPTY
        if self.choices:
            names = text.split(cells.SEPARATOR) if self.field.many else [text]
            text = cells.SEPARATOR.join(dict.fromkeys(map(self.chosen, names)))
        return Cell(text)

    def chosen(self, name: str) -> str:
        if found := self.spellings.get(name) or self.spellings.get(name.lower()):
            return found
        some = ", ".join(self.choices[:CHOICES_NAMED]) + "…" * (len(self.choices) > CHOICES_NAMED)
        raise ValueError(_("It is not one of the choices: %s.") % some)

    def linked(self, item: object) -> Iterator[int]:
        if type(item) is int and item in self.existing:
            yield item
        elif not isinstance(item, str):
            raise ValueError(_("The linked table has no such record."))
        else:
            for title in [item] if self.titled.get(item) else map(str.strip, item.split(",")):
                if not (found := self.titled.get(title)):
                    raise ValueError(_("The linked table has no record of that title."))
                if len(found) > 1:
                    raise ValueError(_("Several records have that title. Give the id of one."))
                yield found[0]


def is_storable(text: str) -> bool:
    return "\0" not in text and cells.is_unicode(text)


def references(value: object) -> list[object]:
    items = value if isinstance(value, list) else [value]
    given = (item for item in items if item not in (None, ""))
    return [item.get("id") if isinstance(item, dict) else item for item in given]
