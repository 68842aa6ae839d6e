"""JSON: a list of objects or of lists, an object that holds such lists, or an object a line."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import zip_longest

from django.utils.translation import gettext as _

from bitable.ingestion.cells import Cell, Sheet, no_such_sheet, printable, transpose
from bitable.ingestion.limits import MAX_SHEETS, check_size
from chat.errors import Refusal

SPACE = re.compile(r"\s*")
Scalar = (str, bool, int, Decimal)


def number(text: str) -> Cell:
    """1e999999 is valid JSON, but no number that a table can hold."""
    value = Decimal(text) if len(text.lower().partition("e")[2]) < 6 else None
    return value if value is not None and abs(value.adjusted()) < 308 else "#NUM!"


def unique(pairs: Sequence[tuple[str, object]]) -> dict[str, object]:
    if len(found := dict(pairs)) < len(pairs):
        names = [name for name, _value in pairs]
        twice = next(
            name for name, last in zip(names, [*found, None], strict=False) if name != last
        )
        raise Refusal("unreadable_file", _("An object has the key “%s” twice.") % printable(twice))
    return found


DECODER = json.JSONDecoder(
    parse_float=number, parse_constant=lambda name: "#NUM!", object_pairs_hook=unique, strict=False
)


def read(text: str, start: int, wanted: str | None) -> list[Sheet]:
    try:
        found = list(documents(text, start))
        lists, notes = lists_in(found[0]) if len(found) == 1 else ({"": found}, [])
        if wanted and wanted not in lists and "" not in lists:
            raise no_such_sheet(wanted, list(lists))
        chosen = {wanted: lists[wanted]} if wanted and wanted in lists else lists
        sheets = (sheet_of(name, items) for name, items in chosen.items())
        return [replace(each, notes=list(notes), siblings=list(lists)) for each in sheets]
    except json.JSONDecodeError as error:
        message = _("The JSON is not valid at line %(line)s, column %(column)s.")
        where = {"line": error.lineno, "column": error.colno}
        raise Refusal("unreadable_file", message % where) from None
    except (RecursionError, ValueError):
        message = _("The JSON is nested too deeply, or has a number that is too long.")
        raise Refusal("unreadable_file", message) from None


def documents(text: str, position: int) -> Iterator[object]:
    while (space := SPACE.match(text, position)) and space.end() < len(text):
        document, position = DECODER.raw_decode(text, space.end())
        yield document


def lists_in(document: object) -> tuple[dict[str, Sequence[object]], list[str]]:
    """Each table's items by its name, and a note of what lies outside them."""
    if not isinstance(document, dict):
        return {"": document if isinstance(document, list) else [document]}, []
    values = list(document.values())
    if values and all(
        isinstance(each, dict) and not any(map(is_table, each.values())) for each in values
    ):
        return {"": keyed(document)}, []
    flat = unique([(printable(name), value) for name, value in flatten(document)])
    tables = {
        name: each for name, each in flat.items() if isinstance(each, list) and is_table(each)
    }
    if len(tables) == 1 and isinstance(names := flat.get("columns"), list) and not is_table(names):
        del flat["columns"]
        tables = {name: [names, *rows] for name, rows in tables.items()}
    if tables and len(tables) <= MAX_SHEETS:
        rest = ", ".join(name for name in flat if name not in tables)[:200]
        return dict(tables), [_("Left out, as they hold no records: %s.") % rest] if rest else []
    if values and all(isinstance(each, list) for each in values):
        columns = [[name, *cells] for name, cells in document.items()]
        check_size(max(map(len, columns)), len(columns))
        return {"": [list(row) for row in zip_longest(*columns)]}, []
    return {"": [document]}, []


def keyed(document: Mapping[str, Mapping[str, object]]) -> list[object]:
    """Records under their keys or, as pandas writes it, columns of numbered cells."""
    numbers = list(next(iter(document.values())))
    if numbers and all(map(str.isdecimal, numbers)) and numbers[0] == "0":
        rows = dict.fromkeys(row for cells in document.values() for row in cells)
        check_size(len(rows), len(document))
        return [{name: cells.get(row) for name, cells in document.items()} for row in rows]
    return [{"(key)": key, **record} for key, record in document.items()]


def is_table(value: object) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict | list)


def flatten(record: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def sheet_of(name: str, items: Sequence[object]) -> Sheet:
    if all(isinstance(item, list) for item in items):
        rows = [list(map(cell_of, item)) for item in items if isinstance(item, list)]
        return Sheet(name, transpose(rows))
    columns: dict[str, list[Cell]] = {}
    for index, item in enumerate(items, 1):
        flat = unique(list(flatten(item))) if isinstance(item, dict) else {"value": item}
        for key, value in flat.items():
            if key not in columns:
                check_size(len(items) + 1, len(columns) + 1)
                columns[key] = [key, *[""] * len(items)]
            columns[key][index] = cell_of(value)
    # A null where other records have an object is no column of its own.
    parents = {key.rpartition(".")[0] for key in columns}
    kept = [cells for key, cells in columns.items() if key not in parents or set(cells[1:]) != {""}]
    return Sheet(name, list(kept), records=range(1, len(items) + 1))


def cell_of(value: object) -> Cell:
    if isinstance(value, Scalar):
        return value
    if value is None or value == []:
        return ""
    if isinstance(value, list) and all(isinstance(each, str) and "," not in each for each in value):
        return ", ".join(value)
    return json_text(value)


def json_text(value: object) -> str:
    """Unlike `json.dumps`, keeps a number's digits."""
    if isinstance(value, dict):
        pairs = (f"{json_text(key)}: {json_text(each)}" for key, each in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(json_text, value))}]"
    return (
        str(value)
        if isinstance(value, Decimal)
        else json.dumps(value, ensure_ascii=False, default=str)
    )
