"""Refuses a fill that cannot work, and starts one that can."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from django.db import transaction
from django.utils.translation import gettext as _
from pydantic import JsonValue

from bitable.access import Sheet, find_table
from bitable.fill.models import Fill
from bitable.fill.shapes import NewFill
from bitable.models import Field
from bitable.records.finding import Plan
from bitable.records.operations import writable
from chat.errors import Refusal
from chat.llm.model import Model
from chat.models import Run
from chat.rights.offers import model_for, require_tools
from chat.runs.starting import Owner, launch
from chat.tools.registry import TOOLS

MODE = "fill"
# Calls at once. A model on this machine only queues them.
PARALLEL, PARALLEL_WHEN_SLOW = 8, 2


def start_fill(sheet: Sheet, asked: NewFill, resolve: Callable[[str | None], Model]) -> str:
    """`sheet` was opened for editing. `resolve` gives the model of a name, or the default."""
    fields = list(dict.fromkeys(writable(sheet, key) for key in asked.fields))
    own = [field.settings for field in fields if field.type == "ai"]
    instruction = asked.instruction or own_instructions(fields)
    check_tools(asked.tools)
    require_tools(sheet.user_id, asked.tools)
    Plan.of(sheet, asked)  # refuses a bad filter
    model = resolve(asked.model or next((each.model for each in own if each.model), None))
    settled = {
        "user_id": sheet.user_id,
        "table_id": sheet.table.pk,
        "fields": [field.pk for field in fields],
        "inputs": asked.inputs and [sheet.field(key).pk for key in asked.inputs],
        "instruction": instruction,
        "mode": asked.mode or next((each.mode for each in own if each.mode), "toolcall"),
        "parallel": asked.parallel or (PARALLEL_WHEN_SLOW if model.preset.slow else PARALLEL),
    }
    options = asked.model_dump() | settled
    run = Run(owner_id=sheet.user_id, mode=MODE, options=options, max_tokens=asked.max_tokens)
    with transaction.atomic():
        launch(run, model)
        if not asked.trial:
            Fill.objects.create(run_id=run.pk, table=sheet.table)
    return run.pk


def start_named(user: Owner, request: Mapping[str, JsonValue]) -> str:
    """For other apps. The request also has a `table`, by its id or name."""
    sheet = find_table(user.pk, str(request.get("table", "")), "editor")
    resolve = partial(model_for, user)
    return start_fill(sheet, NewFill.model_validate(request), resolve)


def own_instructions(fields: Sequence[Field]) -> str:
    own = {field.name: field.settings.instruction or "" for field in fields}
    if lacking := [name for name, instruction in own.items() if not instruction.strip()]:
        raise Refusal("invalid_request", _("Give an instruction for filling “%s”.") % lacking[0])
    return "\n".join(f"{name}: {text}" if len(own) > 1 else text for name, text in own.items())


def check_tools(names: Sequence[str]) -> None:
    """Text in a cell must have no way to change anything but its own record's answer."""
    readers = [tool.name for tool in TOOLS if tool.effect == "read"]
    if not set(names) <= set(readers):
        message = _("A fill can use only tools that read: %s.") % ", ".join(readers)
        raise Refusal("invalid_request", message)
