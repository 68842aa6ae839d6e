"""Writes a batch of answers, with their failures and the fill's counts, in one transaction."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from django.db.models import F

from bitable.access import Sheet, editing
from bitable.fill.choosing import open_cells
from bitable.fill.models import Fill, FillFailure
from bitable.fill.rows import Answer
from bitable.fill.shapes import Order
from bitable.history.provenance import Author
from bitable.models import Field
from bitable.records import operations
from bitable.tools.describing import encoded
from chat.errors import Refusal
from chat.protocol import Shape


class Saved(Shape):
    ids: list[int]


def save(order: Order, run_id: str, answers: Sequence[Answer]) -> Saved:
    """The caller holds a transaction, and with it the table's lock from first to last."""
    ids = [answer.id for answer in answers]
    with editing(order.user_id, order.table_id) as sheet:
        # Asked again, since people go on editing while the model works.
        still = open_cells(sheet, [sheet.field(key) for key in order.fields], ids, order.overwrite)
        answers = checked(sheet, [narrowed(each, still.get(each.id, [])) for each in answers])
        # Readers are to hear of failures too.
        sheet.schema.touched.add(sheet.table.pk)
    for group in by_author(answers):
        author = Author(run_id, group[0].model, group[0].sources)
        operations.apply(order.user_id, order.table_id, [each.update for each in group], author)
    mark_failures(run_id, answers)
    counts = Counter("failed" if a.missing else "filled" if a.values else "spared" for a in answers)
    Fill.objects.filter(pk=run_id).update(**{name: F(name) + n for name, n in counts.items()})
    return Saved(ids=ids)


def narrowed(answer: Answer, still_open: Sequence[Field]) -> Answer:
    return replace(
        answer,
        wanted=[field for field in answer.wanted if field in still_open],
        values={field: value for field, value in answer.values.items() if field in still_open},
    )


def checked(sheet: Sheet, answers: list[Answer]) -> list[Answer]:
    """A value may no longer fit: its field has another type, or a linked record is gone."""
    while True:
        places = [place for place, answer in enumerate(answers) if answer.values]
        try:
            operations.check(sheet, [answers[place].update for place in places])
        except Refusal as refusal:
            if not isinstance(number := refusal.details.get("operation"), int):
                raise
            place = places[number]
            answers[place] = replace(answers[place], values={}, fault=refusal.message)
        else:
            return answers


def by_author(answers: Sequence[Answer]) -> Iterable[list[Answer]]:
    groups = defaultdict[str, list[Answer]](list)
    for answer in answers:
        if answer.values:
            groups[encoded([answer.model, answer.sources])].append(answer)
    return groups.values()


def mark_failures(run_id: str, answers: Sequence[Answer]) -> None:
    for field in {field for answer in answers for field in answer.wanted}:
        tried = [answer.id for answer in answers if field in answer.wanted]
        FillFailure.objects.filter(field=field, record__in=tried).delete()
    FillFailure.objects.bulk_create(
        FillFailure(field=field, record=answer.id, run=run_id, reason=storable(answer.fault))
        for answer in answers
        for field in answer.missing
    )


def storable(text: str) -> str:
    """A fault may quote the reply."""
    return text.replace("\0", "")
