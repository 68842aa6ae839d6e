"""What a trial would have written, and what all the records would cost at its rate."""

import math
from collections.abc import Sequence
from decimal import Decimal
from typing import cast

from django.db.models import Sum
from pydantic import JsonValue

from bitable.fill.rows import Answer
from bitable.fill.shapes import Estimate, FillResult, Order, TrialRow
from bitable.models import Field
from bitable.records.validation import Validator, references
from bitable.schema import Schema
from bitable.storage import rows
from bitable.storage.sql import Stored
from chat.models import ModelCall
from chat.runs.reports import total_usage


def trial_result(order: Order, run_id: str, total: int, answers: Sequence[Answer]) -> FillResult:
    tried, schema = [answer for answer in answers if answer.wanted], Schema.read(order.table_id)
    return FillResult(
        table_id=order.table_id,
        total=total,
        filled=0,
        failed=sum(bool(answer.missing) for answer in tried),
        spared=0,
        trial=[
            TrialRow(
                id=answer.id,
                fields={f.name: shown(schema, f, value) for f, value in answer.values.items()},
                error=answer.fault if answer.missing else None,
            )
            for answer in tried
        ],
        estimate=estimate(order, run_id, total, len(tried)) if tried else None,
    )


def shown(schema: Schema, field: Field, value: object) -> JsonValue:
    """As the cell would read. A link keeps the titles that the model gave."""
    if field.type == "link":
        return [{"title": str(each)} for each in references(value)]
    stored = Validator(schema, field, ()).cell(value).value
    return rows.as_json(field, [cast(Stored, stored)])[0]


def estimate(order: Order, run_id: str, total: int, tried: int) -> Estimate | None:
    if not (usage := total_usage(run_id)).total_tokens:
        return None
    seconds = ModelCall.objects.filter(run_id=run_id).aggregate(all=Sum("seconds", default=0))[
        "all"
    ]
    return Estimate(
        rows=total,
        tokens=math.ceil(usage.total_tokens * total / tried),
        cost=None if usage.cost is None else f"{Decimal(str(usage.cost)) * total / tried:.6f}",
        seconds=math.ceil(seconds / tried * math.ceil(total / order.parallel)),
    )
