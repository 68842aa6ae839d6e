"""Executes runs on the real journal, and has each die after every step. Run in a server's shell."""

import asyncio

from django.db import transaction

from agentkit_site import startup
from agentkit_site.accounts.models import User
from bitable.access import open_table
from bitable.fill.shapes import NewFill
from bitable.fill.starting import start_fill
from bitable.models import Change, Table
from bitable.records import reading
from bitable.shapes.queries import Query
from chat import catalog
from chat.api.schemas import NewRun
from chat.llm.clients import close_clients
from chat.models import Run
from chat.runs import leases, store
from chat.runs.execution import carry_out
from chat.runs.journal import RunJournal
from chat.runs.starting import start_run
from chat.runs.writer import writer
from tests.core.memory import Crash


class Mortal(RunJournal):
    def __init__(self, claim):
        super().__init__(claim, lost=lambda: None)
        self.inherited, self.lease_until = len(self.steps), float("inf")

    def die_before(self, path):
        if len(self.steps) > self.inherited and path not in self.steps:
            raise Crash

    def recall(self, path):
        self.die_before(path)
        return super().recall(path)

    async def record(self, path, *rest):
        self.die_before(path)
        await super().record(path, *rest)


@transaction.atomic
def take(run_id):
    return leases.take(Run.objects.select_for_update().get(pk=run_id))


async def lives_of(run_id):
    for life in range(1, 100):
        claim = await store.call(take, run_id)
        try:
            await carry_out(claim, journal := Mortal(claim))
        except Crash:
            await journal.flush()  # a quick read is finished only with the next commit
            continue
        return life
    raise AssertionError("it never ends")


async def chat_then_fill(user, message, asked):
    writing = asyncio.create_task(writer.run())
    chat = await store.call(start_run, user, NewRun(content=message, autonomy="autonomous"))
    lives = [await lives_of(chat.run_id)]
    sheet = await store.call(lambda: open_table(user.pk, Table.objects.get().pk))
    lives.append(await lives_of(await store.call(start_fill, sheet, asked, catalog.resolve)))
    writing.cancel()
    await close_clients()
    return lives


def report(message, **fill):
    startup.migrate()
    user = User.objects.create(username="ada")
    lives = asyncio.run(chat_then_fill(user, message, NewFill(**fill)))
    sheet, runs = open_table(user.pk, Table.objects.get().pk), Run.objects.order_by("created_at")
    return {
        "lives": lives,
        "endings": [[run.outcome, run.result] for run in runs],
        "events": list(runs[0].events.order_by("seq").values_list("type", flat=True)),
        "calls": runs[0].model_calls.count(),
        "records": reading.page(sheet, Query()).model_dump()["results"],
        "filled": Change.objects.filter(run=runs[1].pk).count(),
    }
