"""Asks the model about one record."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import cast

from django.utils.translation import gettext as _
from pydantic import JsonValue

from bitable.fill import forms
from bitable.fill.asking import whole
from bitable.fill.choosing import Row
from bitable.fill.quiet import QuietJournal
from bitable.fill.shapes import Order
from bitable.history.sources import source, sources_in
from bitable.models import Field
from bitable.prompts import table_prompt
from bitable.records import operations
from bitable.records.edits import EMPTY, Edits
from bitable.records.validation import Validator
from bitable.runs import in_thread
from bitable.shapes.records import Cells, Update
from chat.durable import Scope
from chat.engine.agent import Agent
from chat.engine.asking import Unusable, ask
from chat.errors import Refusal
from chat.protocol import FinalAnswer
from chat.runs.modes import Job
from chat.tools.registry import TOOLS

STEPS_WITH_TOOLS, TOKENS_A_FIELD = 6, 300


class Cramped(Exception):
    """The reply needs more than its share of the cap, as a model's that thinks may."""


@dataclass(frozen=True)
class Answer:
    """`values` have passed the validator. `fault` says why a `wanted` field has none."""

    id: int
    wanted: Sequence[Field] = ()
    values: Mapping[Field, object] = field(default_factory=dict)
    fault: str = ""
    model: str = ""
    sources: Sequence[JsonValue] = ()

    @property
    def update(self) -> Update:
        cells = cast(Cells, {each.pk: value for each, value in self.values.items()})
        return Update.model_construct(id=self.id, fields=cells)

    @property
    def missing(self) -> list[Field]:
        return [each for each in self.wanted if each not in self.values]


def filler(job: Job, order: Order) -> Agent:
    return replace(
        job.agent.terse(TOKENS_A_FIELD * len(order.fields)),
        role=table_prompt("filler", date=job.run.created_at.date()),
        tools=tuple(replace(tool, cue="") for tool in TOOLS if tool.name in order.tools),
        max_steps=STEPS_WITH_TOOLS if order.tools else 2,
    )


def sparing(agent: Agent, order: Order) -> Agent:
    """A call reserves its longest reply. If that were all of the cap, the others would wait."""
    share = max((order.max_tokens or 0) // (2 * order.parallel), TOKENS_A_FIELD * len(order.fields))
    if not order.max_tokens or share >= agent.model.reply_room:
        return agent
    return replace(agent, model=replace(agent.model, max_output=share))


def for_row(agent: Agent, order: Order, row: Row) -> Agent:
    if order.mode == "toolcall":
        return replace(agent, hand_in=forms.set_cells(row.wanted))
    # A model that is held to a schema cannot call a tool.
    if order.mode == "json" and not agent.tools:
        return replace(agent, schema=forms.schema(row.wanted))
    return agent


async def answer_row(agent: Agent, scope: Scope, order: Order, row: Row) -> Answer:
    roomy = for_row(agent, order, row)
    asked = sparing(roomy, order)

    async def read(answer: FinalAnswer) -> dict[Field, object]:
        if answer.outcome == "truncated" and asked is not roomy:
            raise Cramped
        text = whole(answer)
        # Only a link's validator asks the database.
        if any(each.type == "link" for each in row.wanted):
            return await in_thread(validated, order, row, text)
        return validated(order, row, text)

    place = Scope(journal := QuietJournal(scope.journal), scope.path)
    question, how = forms.question(order.mode, order.instruction, row), forms.how(order.mode, row)
    try:
        try:
            values = await ask(asked, place, question, how, read)
        except Cramped:
            values = await ask(asked := roomy, place / "longer", question, how, read)
    except Unusable as fault:
        return Answer(row.id, row.wanted, fault=_("The model's reply was not usable. %s") % fault)
    looked_up = sources_in(journal.tool_events()) if order.tools else []
    return Answer(
        row.id,
        row.wanted,
        values,
        fault=_("The model could not tell."),
        model=agent.gateway.answering(agent.model).id,
        sources=[source("record", ", ".join(row.inputs)), *looked_up],
    )


def validated(order: Order, row: Row, text: str) -> dict[Field, object]:
    """Without the empty values, since a fill clears nothing."""
    given, edits = forms.values_in(order.mode, text, row), Edits()
    try:
        for each, value in given.items():
            operations.put(edits, Validator(row.sheet.schema, each, [value]), row.id, value)
    except Refusal as refusal:
        raise ValueError(refusal.message) from None
    return {each: value for each, value in given.items() if edits.cells[each][row.id] != EMPTY}
