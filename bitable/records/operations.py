"""The one way in which people and agents insert, update and delete records."""

from collections import defaultdict
from collections.abc import Sequence

from django.utils.translation import gettext as _

from bitable.access import Sheet, editing
from bitable.history import deletions, provenance
from bitable.history.provenance import Author
from bitable.limits import MAX_CELLS, MAX_OPERATIONS, MAX_RECORDS
from bitable.models import Field
from bitable.records.edits import Edits
from bitable.records.validation import Validator
from bitable.shapes.records import Applied, Delete, Insert, Operation
from bitable.storage import rows, sql
from chat.errors import Refusal


def apply(
    user_id: int, table_id: str, operations: Sequence[Operation], author: Author | None = None
) -> Applied:
    """All of them or none."""
    with editing(user_id, table_id) as sheet:
        ids, edits = check(sheet, operations)
        trash_id = deletions.keep(sheet, edits.deleted) if edits.deleted and not author else None
        provenance.note_edits(sheet, edits, author)
        sheet.table.last_id += len(edits.inserted)
        edits.write(sheet)
    return Applied(ids=ids, run_id=sheet.run_id, trash_id=trash_id)


def check(sheet: Sheet, operations: Sequence[Operation]) -> tuple[list[int], Edits]:
    """The record of each operation, and what they come to. Nothing is written."""
    validators = validators_for(sheet, operations)
    named = [each.id for each in operations if not isinstance(each, Insert)]
    versions = rows.versions(sheet.table, sql.among(named)) if named else {}
    ids, edits = [], Edits()
    for number, operation in enumerate(operations):
        try:
            if isinstance(operation, Insert):
                edits.inserted.append(record := sheet.table.last_id + len(edits.inserted) + 1)
            else:
                check_version(record := operation.id, operation.version, versions)
            if isinstance(operation, Delete):
                edits.deleted.append(record)
                del versions[record]
                for cells in edits.cells.values():
                    cells.pop(record, None)
            else:
                for key, value in operation.fields.items():
                    put(edits, validators[writable(sheet, key)], record, value)
        except Refusal as refusal:
            refusal.details["operation"] = number
            raise
        ids.append(record)
    check_room(sheet.table.record_count + len(edits.inserted) - len(edits.deleted))
    return ids, edits


def validators_for(sheet: Sheet, operations: Sequence[Operation]) -> dict[Field, Validator]:
    given = defaultdict[Field, list[object]](list)
    for number, operation in enumerate(operations):
        for key, value in () if isinstance(operation, Delete) else operation.fields.items():
            try:
                given[writable(sheet, key)].append(value)
            except Refusal as refusal:
                refusal.details["operation"] = number
                raise
    if len(operations) > MAX_OPERATIONS or sum(map(len, given.values())) > MAX_CELLS:
        message = _("One request can change %(records)d records and %(cells)d cells.")
        raise Refusal("table_limit", message % {"records": MAX_OPERATIONS, "cells": MAX_CELLS})
    return {field: Validator(sheet.schema, field, values) for field, values in given.items()}


def writable(sheet: Sheet, key: str) -> Field:
    if not (field := sheet.field(key)).writable:
        message = _("“%s” is computed, and cannot be written.") % field.name
        raise Refusal("invalid_value", message, field=field.name)
    return field


def put(edits: Edits, validator: Validator, record: int, value: object) -> None:
    field = validator.field
    try:
        edits.cells[field][record] = validator.cell(value)
    except ValueError as reason:
        shown = str(value)[:60].encode(errors="replace").decode()
        message = _("“%(field)s” cannot hold “%(value)s”. %(reason)s")
        parts = {"field": field.name, "value": shown, "reason": reason}
        raise Refusal("invalid_value", message % parts, field=field.name) from None


def check_version(record: int, version: int | None, versions: dict[int, int]) -> None:
    if record not in versions:
        raise Refusal("not_found", _("The table has no record %d.") % record, id=record)
    if version not in (None, versions[record]):
        raise Refusal("stale_version", id=record, version=versions[record])


def check_room(record_count: int) -> None:
    if record_count > MAX_RECORDS:
        raise Refusal("table_limit", _("A table holds at most %s records.") % f"{MAX_RECORDS:,}")
