"""Keeps a part of an answer as a table: a Markdown table, or a board's next actions."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import cast

from django.db import transaction
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from bitable import tables
from bitable.assist.markdown import first_table
from bitable.assist.shapes import FromBoard, FromMarkdown
from bitable.history.provenance import Action, Author
from bitable.history.sources import sources_of_run
from bitable.ingestion.cells import transpose
from bitable.ingestion.columns import from_text
from bitable.ingestion.drafts import Column
from bitable.limits import MAX_CELLS, MAX_OPERATIONS
from bitable.models import Change, Table
from bitable.records import operations
from bitable.shapes.fields import NewField
from bitable.shapes.records import Cells, Insert
from chat.engine.routing import without_mention
from chat.errors import Refusal
from chat.models import Run
from chat.protocol.board import BoardConclusion


def keep_markdown(user_id: int, asked: FromMarkdown) -> Table:
    run = own_run(user_id, asked.run_id) if asked.run_id else None
    if not (rows := first_table(asked.markdown) or asked.rows):
        raise Refusal("invalid_request", _("There is no table in that text."))
    if len(rows) > MAX_OPERATIONS + 1 or len(rows) * max(map(len, rows)) > MAX_CELLS:
        raise Refusal("table_limit", _("That table is too large. Import it as a file."))
    fields, columns = [], []
    for column, (_name, *texts) in zip(from_text(rows), transpose(rows), strict=True):
        # Only an import can store an error such as #N/A, so here its column stays text.
        if column.errors:
            column = Column(column.name, "text", texts)
        fields.append(
            NewField(name=column.name[:200], type=column.type, options={**column.options})
        )
        columns.append(column.values)
    title = run.conversation.title if run and run.conversation else ""
    return keep(user_id, asked.name or title or _("Table"), fields, zip(*columns, strict=True), run)


def keep_actions(user_id: int, asked: FromBoard) -> Table:
    run = own_run(user_id, asked.run_id)
    stored = run.events.filter(type=BoardConclusion.type).values_list("data", flat=True).last()
    conclusion = BoardConclusion.model_validate_json(stored) if stored else None
    if not (conclusion and (actions := conclusion.actions)):
        raise Refusal("invalid_request", _("That run has no board's next actions."))
    fields = [
        NewField(name=_("Next action")),
        NewField(name=_("Assignee")),
        NewField(name=_("Due"), type="date"),
        NewField(name=_("Done"), type="checkbox"),
    ]
    # The message may be no more than "Please hold another round."
    advice = conclusion.recommendation
    topic = " ".join((advice.text if advice else without_mention(run.content, "board")).split())
    name = _("Next actions: %s") % Truncator(topic).chars(80) if topic else _("Next actions")
    return keep(user_id, asked.name or name, fields, ([action] for action in actions), run)


def own_run(user_id: int, run_id: str) -> Run:
    if not (run := Run.objects.filter(pk=run_id, owner=user_id).first()):
        raise Refusal("not_found")
    return run


@transaction.atomic
def keep(
    user_id: int,
    name: str,
    fields: Sequence[NewField],
    rows: Iterable[Sequence[object]],
    run: Run | None,
) -> Table:
    """Asked again for the same part of a run's answer, it gives the table that it made."""
    rows, author = list(rows), None
    if run:
        step = f"kept/{hashlib.sha256(repr((len(fields), rows)).encode()).hexdigest()}"
        made = Change.objects.filter(run=run.pk, step=step, action=Action.CREATE).values("table")
        if earlier := Table.objects.filter(pk__in=made, owner=user_id).first():
            return earlier
        author = Author(run.pk, run.model, sources_of_run(run.pk), step)
    table = tables.create_table(user_id, name[:200], fields, author)
    names = [field.name for field in fields]
    records = (cast(Cells, dict(zip(names, row, strict=False))) for row in rows)
    inserts = [Insert.model_construct(fields=cells) for cells in records]
    operations.apply(user_id, table.pk, inserts, author)
    return table
