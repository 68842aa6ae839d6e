"""Takes one claimed run to its end, or to the point where it must wait."""

import asyncio
import logging
from dataclasses import replace
from typing import cast

from django.utils import translation

from chat import catalog, files, watching
from chat.api.schemas import FileInfo
from chat.budgets.account import Account
from chat.durable import JournalMismatch, Parked, Scope
from chat.durable.scope import Heard
from chat.engine.agent import Agent
from chat.engine.prompts import prompt
from chat.errors import Refusal, explain
from chat.llm.errors import ModelError
from chat.llm.gateway import Gateway
from chat.llm.usage import Budget, BudgetSpent
from chat.models import Run
from chat.models.conversations import workspace_folder
from chat.protocol import Autonomy, Progress
from chat.runs import images, leases, store
from chat.runs.ending import Ending, finish
from chat.runs.exposure import exposure_of
from chat.runs.history import RECEIVED, asked, history, with_notes
from chat.runs.hub import hub
from chat.runs.journal import RunJournal
from chat.runs.leases import Claim
from chat.runs.modes import BRIEFERS, EQUIPPERS, MODES, PLAIN_MODES, RECEIVERS, Job
from chat.runs.parking import park
from chat.tools.registry import TOOLS
from chat.tools.tool import Principal
from chat.tools.workspace import PAGE_SIZE, Workspace

logger = logging.getLogger(__name__)


async def carry_out(claim: Claim, journal: RunJournal) -> bool:
    """True if the run was put back in the queue, and can go on at once."""
    run = claim.run
    account = Account(
        run.owner_id, run.pk, lambda why: journal.emit("", Progress(code="limit", detail=why))
    )
    try:
        with watching.running(run.pk, run.mode, run.conversation_id) as stretch:
            ending = await outcome_of(claim, journal, account)
            stretch.outcome, stretch.error = ending.outcome, ending.error_code
    except Parked:
        await journal.flush()
        requeued = await store.insist(park, run.pk, journal.epoch, journal.undecided)
        hub.wake(run.pk)
        return requeued
    if ending.outcome == "budget":
        ending = replace(ending, apology=account.reached)
    await journal.flush()
    await store.insist(finish, run.pk, ending, journal.epoch)
    return False


async def outcome_of(claim: Claim, journal: RunJournal, account: Account) -> Ending:
    """The one boundary at which any failure of a run becomes its ending."""
    run = claim.run
    if run.takeovers > leases.MAX_TAKEOVERS:
        return Ending("error", error_code="run_abandoned")
    if claim.was == "running":
        journal.emit("", Progress(code="recovered"))
    try:
        if run.mode in PLAIN_MODES:
            with translation.override(run.language):
                return await PLAIN_MODES[run.mode](run, Scope(journal))
        if run.mode not in MODES:
            raise JournalMismatch(run.mode)
        with translation.override(run.language):
            return await MODES[run.mode].execute(await prepare(claim, journal, account))
    except BudgetSpent:
        return Ending("budget")
    except ModelError as error:
        return Ending("error", error_code=error.code)
    except Refusal as error:
        own_words = "" if error.message == explain(error.code) else error.message
        return Ending("error", "", error.details or None, error.code, own_words)
    except JournalMismatch:
        logger.exception("The journal of run %s does not fit its mode", run.pk)
        return Ending("error", error_code="journal_mismatch")
    except Exception:
        logger.exception("Run %s failed", run.pk)
        return Ending("error", error_code="internal_error")


async def prepare(claim: Claim, journal: RunJournal, account: Account) -> Job:
    run, scope = claim.run, Scope(journal)
    model = claim.model or await store.insist(
        catalog.resolve, run.model, any_id=run.from_environment
    )
    earlier = await store.insist(history, run.follows, model) if run.follows else []
    folder = workspace_folder(run.conversation_id or run.pk)
    workspace = Workspace(folder, min(PAGE_SIZE, model.prompt_room // 2))
    question = asked(run.content, run.attachments)
    if run.attachments:
        received = await (scope / RECEIVED).step(Heard, lambda: receive(run, scope, workspace))
        question = with_notes(question, received)
        earlier += await images.shown(run.attachments, scope)
    budget = Budget(run.max_tokens, claim.spent, account)
    agent = Agent(
        gateway=Gateway(journal.report, budget, claim.attempts, journal.held),
        model=model,
        role=prompt("assistant", date=run.created_at.date()),
        workspace=workspace,
        tools=tuple(TOOLS),
        autonomy=cast(Autonomy, run.autonomy),
        unattended=run.unattended,
        max_steps=run.max_steps,
        principal=Principal(run.pk, run.owner_id),
        exposure=lambda: exposure_of(run),
    )
    for equip in EQUIPPERS:
        agent = await equip(run, scope, agent)
    job = Job(run, scope, agent, [*earlier, question])
    for brief in () if run.conversation_id else BRIEFERS:
        job = await brief(job)
    return job


async def receive(run: Run, scope: Scope, workspace: Workspace) -> Heard:
    attached = [FileInfo(**each) for each in run.attachments]
    await asyncio.to_thread(files.land, workspace, attached)
    notes = [
        await receiver(run, scope / RECEIVED / file.id, file)
        for file in attached
        for receiver in RECEIVERS
    ]
    return Heard(notes=list(filter(None, notes)))
