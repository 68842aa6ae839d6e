"""Fills hidden tables, which show only once they are published. This runs in a child process."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import PurePath

from django.utils.translation import gettext as _
from pydantic import JsonValue

from bitable.heavy import progress
from bitable.ingestion.bringing import left_out_rows
from bitable.ingestion.cells import printable
from bitable.ingestion.drafts import Column
from bitable.ingestion.inputs import Task, parsed_sheets
from bitable.ingestion.options import same
from bitable.ingestion.origins import history_of
from bitable.ingestion.parsing import Parsed
from bitable.ingestion.readers.delimited import NOWHERE
from bitable.ingestion.shapes import History, Landing
from bitable.ingestion.stored import Storer, misfit, stored
from bitable.ingestion.targets import Target
from bitable.limits import MAX_CHOICES
from bitable.shapes.fields import NewField
from bitable.storage.loading import Load, Loaded
from chat.errors import Refusal
from chat.protocol import Shape

BATCH = 10_000
UNNAMED = re.compile(r"(?:Sheet|Tabelle|Feuil|Hoja|工作表|) ?(\d*) *")


class StagedTable(Shape):
    loaded: Loaded
    rows: int
    history: History


class Staged(Shape):
    tables: list[StagedTable]


def stage(task: Task) -> Staged:
    progress("reading", 0, 0)
    with ExitStack() as on_failure:
        if target := Target.of(task):
            tables = [stage_into(task, target, on_failure)]
        else:
            tables = stage_sheets(task, on_failure)
        on_failure.pop_all()
    if not tables:
        raise Refusal("invalid_request", _("Every column is skipped."))
    return Staged(tables=tables)


def stage_sheets(task: Task, on_failure: ExitStack) -> list[StagedTable]:
    """Beside other sheets, one that holds a single cell becomes a note."""
    tables, remarks = list[StagedTable](), list[Parsed]()
    for parsed in parsed_sheets(task, task.asked):
        if parsed.remark:
            remarks.append(parsed)
        else:
            tables.append(stage_new(task, parsed, on_failure))
    if not tables:
        return [stage_new(task, parsed, on_failure) for parsed in remarks]
    message = _("The sheet “%(sheet)s” is no table. It says: %(text)s")
    tables[0].history.notes.extend(
        message % {"sheet": each.name, "text": each.remark} for each in remarks
    )
    return tables


def stage_new(task: Task, parsed: Parsed, on_failure: ExitStack) -> StagedTable:
    check(parsed, task.asked.key)
    fields = list(map(new_field, parsed.columns))
    load = Load.new(task.user_id, task.run_id, table_name(task, parsed), fields)
    on_failure.callback(load.discard)
    return fill(load, [(each, None) for each in parsed.columns], parsed, history(task, parsed, []))


def new_field(column: Column) -> NewField:
    """A select gets the choices that its cells hold, or takes any text if they are too many."""
    options: dict[str, JsonValue] = dict(column.options)
    if column.type.endswith("select"):
        cells = (str(each) for each in dict.fromkeys(column.values) if each is not None)
        parts = (each.split(",") if column.type == "multi_select" else [each] for each in cells)
        names = list(dict.fromkeys(filter(None, map(str.strip, chain.from_iterable(parts)))))
        if len(names) <= MAX_CHOICES and all(len(name) <= 200 for name in names):
            options["choices"] = [{"name": printable(name)} for name in names]
    return NewField(name=column.name, type=column.type, options=options)


def stage_into(task: Task, target: Target, on_failure: ExitStack) -> StagedTable:
    options, key = target.options(task.asked), task.asked.key
    if task.bring:
        sheets = [left_out_rows(history_of(target.table_id), task.bring, options)]
    else:
        sheets = list(parsed_sheets(task, options, list(target.fields)))
    if not sheets:
        raise Refusal("invalid_request", _("Every column is skipped."))
    if len(sheets) > 1:
        message = _("Say with the option sheet which one to add: %s.")
        raise Refusal("ambiguous_input", message % ", ".join(each.name for each in sheets))
    check(parsed := sheets[0], key)
    pairs, notes = target.match(parsed)
    key_field = target.field(key) if key else None
    if key and not key_field:
        raise Refusal("unknown_field", _("The table has no field for the key “%s”.") % key)
    load = Load.into(
        task.user_id,
        task.run_id,
        target.table_id,
        [field.pk for _column, field in pairs],
        key=key_field.pk if key_field else None,
        prune=bool(task.refresh and task.refresh.prune),
    )
    on_failure.callback(load.discard)
    columns = [(column, target.storer(field)) for column, field in pairs]
    return fill(load, columns, parsed, history(task, parsed, notes))


def check(parsed: Parsed, key: str | None) -> None:
    if parsed.questions:
        questions = [each.model_dump() for each in parsed.questions]
        message = " ".join(each.message for each in parsed.questions[:5])
        raise Refusal("ambiguous_input", message, questions=list(questions))
    if not key:
        return
    if not (column := next((each for each in parsed.columns if same(each.name, key)), None)):
        raise Refusal("invalid_request", _("key: there is no column “%s”.") % key)
    seen: set[object] = {None}
    for row, value in zip(parsed.rows, column.values, strict=True):
        if value in seen:
            raise misfit(key, row, value, _("A key must be filled in, and differ in every row."))
        seen.add(value)


def fill(
    load: Load, columns: Sequence[tuple[Column, Storer | None]], parsed: Parsed, told: History
) -> StagedTable:
    for start in range(0, len(parsed.rows), BATCH):
        progress("loading", start, len(parsed.rows))
        part = slice(start, start + BATCH)
        errors = {
            (index - start, place): column.errors[index]
            for place, (column, _storer) in enumerate(columns)
            for index in column.errors.keys() & range(start, start + BATCH)
        }
        load.add([stored(column, part, parsed.rows, storer) for column, storer in columns], errors)
    return StagedTable(loaded=load.finish(), rows=len(parsed.rows), history=told)


def table_name(task: Task, parsed: Parsed) -> str:
    asked = task.asked
    name = asked.name or PurePath(task.file_name).stem or parsed.name or asked.source or _("Table")
    unnamed = UNNAMED.fullmatch(parsed.name)
    if len(parsed.siblings) < 2 or (asked.name and asked.sheet) or (unnamed and unnamed[1] == "1"):
        return name.strip()[:200] or _("Table")
    return (f"{name[:160]} - {parsed.name}" if asked.name or unnamed else parsed.name)[:200]


def history(task: Task, parsed: Parsed, notes: list[str]) -> History:
    columns = zip(parsed.columns, parsed.places, strict=True)
    return History(
        **task.asked.model_dump(include={"source", "source_table", "query", "key"}),
        file_name=task.file_name or None,
        sheet=parsed.name or None,
        left_out=parsed.left_out,
        left_out_count=parsed.left_out_count,
        notes=[*parsed.notes, *notes, *(f"{c.name}: {c.note}" for c in parsed.columns if c.note)],
        options=parsed.settled,
        delimiter=parsed.delimiter.strip(NOWHERE),
        columns=[Landing(name=column.name, place=place) for column, place in columns],
    )
