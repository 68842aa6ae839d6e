"""The mode `task`: plan, execute, verify and fix, until the result is accepted or cannot be."""

import itertools
import logging
from collections.abc import Collection
from functools import partial

from django.utils.translation import gettext as _
from pydantic import JsonValue

from chat.errors import Refusal, explain
from chat.llm.errors import ModelError
from chat.llm.usage import BudgetSpent
from chat.protocol import Outcome, Shape
from chat.protocol.tasks import Task, Verification
from chat.runs import store
from chat.runs.ending import Ending
from chat.runs.modes import Job
from experts.tasks.assignment import Assignment
from experts.tasks.checks.verifying import verify_all
from experts.tasks.execution import Life, run_tasks
from experts.tasks.opening import Opened, open_project
from experts.tasks.options import Options
from experts.tasks.planning import Agreed, Proposal, agree, first_proposal, follow_up
from experts.tasks.plans import CARRIED_OUT, FIX, with_needs, with_tasks
from experts.tasks.project.git import Repository, off_loop
from experts.tasks.project.limits import MOST_LISTED
from experts.tasks.project.places import discard, left_behind, repository_folder, work_folder
from experts.tasks.report import gaps_in, report
from experts.tasks.states import States

logger = logging.getLogger(__name__)

# Fixes in a row that changed nothing, after which more would only cost tokens.
MOST_IDLE_FIXES = 3


class Last(Shape):
    """The ending, stored with the last state so that a replay cannot reach another."""

    outcome: Outcome
    answer: str = ""
    result: dict[str, JsonValue] = {}
    code: str = ""
    message: str = ""

    @property
    def is_completed(self) -> bool:
        return self.outcome in ("success", "unverified", "incomplete")


async def work_on_project(job: Job) -> Ending:
    place, states = job.scope / "end", States(job.scope)
    if (last := place.recall(Last)) is None:
        last = await until_the_end(job, states)
        event = states.move("completed" if last.is_completed else "failed")
        last = last.model_copy(update={"result": {"state": event.state, **last.result}})
        await place.record(last, [(place.path, event)])
    await off_loop(discard, work_folder(job.run.pk), *await store.insist(left_behind))
    return Ending(last.outcome, last.answer, last.result, last.code, last.message)


async def until_the_end(job: Job, states: States) -> Last:
    try:
        return await iterate(job, states)
    except BudgetSpent:
        return Last(outcome="budget", code="budget")
    except ModelError as error:
        return Last(outcome="error", code=error.code)
    except Refusal as error:
        return Last(outcome="error", code=error.code, message=error.message)
    except OSError:
        logger.exception("The files of run %s failed", job.run.pk)
        return Last(outcome="error", code="internal_error")


async def iterate(job: Job, states: States) -> Last:
    options = Options.model_validate(job.run.options)
    await states.enter("planning")
    repository, place = Repository(repository_folder(job.run.pk)), job.scope / "project"
    if (opened := place.recall(Opened)) is None:
        await off_loop(repository.create)
        opened = await open_project(job, options, repository)
        await place.record(opened, [(place.path, opened.project)])
    work, note = Assignment(job, states, repository, opened), ""

    while True:
        scope = job.scope / f"plan-{states.iteration + 1}"
        if opened.plan and not note:
            agreed: Agreed | None = await take_over(work, opened, options.only)
        else:
            first = scope / "1"
            write = partial(first_proposal, work, first, options)
            write = partial(follow_up, work, first, note) if note else write
            agreed = await agree(work, scope, await first.step(Proposal, write))
        if agreed is None:
            return Last(outcome="cancelled")

        await states.enter("executing")
        only = agreed.only or (() if note else options.only)
        chosen = with_needs(agreed.tasks, only) if only else None
        await run_tasks(work, agreed.tasks, chosen)
        if work.failures and work.settings.on_error == "stop":
            return await conclude(work, None)
        verification = await verify_and_fix(work, agreed.tasks)
        last = await conclude(work, verification)
        if not (last.is_completed and work.settings.approve_result) or job.agent.unattended:
            return last

        await states.enter("awaiting_approval")
        shown = to_accept(last, verification, gaps_in(work))
        answer = await scope.wait("approval", "result", arguments=shown)
        if answer.approved:
            return last
        if not (note := answer.note.strip()):
            return last.model_copy(update={"outcome": "cancelled"})
        if states.iteration >= work.settings.iterations:
            return last.model_copy(update={"outcome": "error", "code": "result_rejected"})
        work.brief.notes.append(note)
        await states.enter("planning")


async def take_over(work: Assignment, opened: Opened, again: Collection[str]) -> Agreed:
    """The plan of the run that this one continues. Its finished tasks stay so."""
    kept = {step.task: step for step in opened.done if step.task not in again}
    tasks = [each for each in work.plan.tasks if each.id in kept or not each.id.startswith(FIX)]
    await work.adopt(work.job.scope / "continued", with_tasks(work.plan, tasks))
    work.recall([task for task in tasks if task.id in kept])
    for task in tasks:
        if task.id in kept and task.id not in work.ended:
            await work.end(task, kept[task.id].model_copy(update={"reused": True}))
    return Agreed(tasks)


async def verify_and_fix(work: Assignment, tasks: Collection[Task]) -> Verification:
    """Unfinished work is only verified, since a fix would have to do the missing tasks."""
    states, settings, idle = work.states, work.settings, 0
    is_whole = all(work.ended[task.id].status in CARRIED_OUT for task in tasks)
    for fixes in itertools.count():
        await states.enter("verifying")
        scope = work.job.scope / f"checks-{states.iteration}"
        verification = await scope.step(Verification, partial(verify_all, work, scope))
        may_fix = fixes < settings.most_fixes and states.iteration < settings.iterations
        if (
            verification.verdict != "failed"
            or not (is_whole and may_fix)
            or idle == MOST_IDLE_FIXES
        ):
            break
        await states.enter("executing")
        fix = await add_fix(work)
        if fix.id not in work.ended:
            await Life(work, fix, verification).live()
        step = work.ended[fix.id]
        is_whole = not step.error or step.error.code in ("unfinished", "empty_result")
        idle = 0 if step.commit else idle + 1
    return verification


async def add_fix(work: Assignment) -> Task:
    taken = {task.id for task in work.plan.tasks}
    name = next(name for n in itertools.count(1) if (name := f"{FIX}{n}") not in taken)
    done = [task for task in work.plan.tasks if work.ended[task.id].status in CARRIED_OUT]
    needed = {each for task in done for each in task.depends_on}
    after = [task.id for task in done if task.id not in needed]
    fix = Task(id=name, task=_("Fix the failing checks."), priority="critical", depends_on=after)
    await work.adopt(work.place_of(fix) / "added", with_tasks(work.plan, [*work.plan.tasks, fix]))
    work.recall([fix])
    return fix


async def conclude(work: Assignment, verification: Verification | None) -> Last:
    """How the run would end now."""
    files = await off_loop(work.repository.changes, work.project.base, work.head)
    has_passed = verification and verification.verdict == "passed"
    last = Last(
        outcome="incomplete" if gaps_in(work) else "success" if has_passed else "unverified",
        answer=report(work, len(files), verification),
        result={
            "base": work.project.base,
            "commit": work.head,
            "files": [file.model_dump() for file in files[:MOST_LISTED]],
            "verification": verification and verification.model_dump(),
        },
    )
    errors = [step.error for step in work.ended.values() if step.status == "failed" and step.error]
    if any(error.code == "budget" for error in errors):
        return last.model_copy(update={"outcome": "budget", "code": "budget"})
    if step := next(iter(work.failures), None):
        message = f"{explain('task_failed')} {step.task}: {step.error and step.error.message}"
        return last.model_copy(
            update={"outcome": "error", "code": "task_failed", "message": message}
        )
    if verification and verification.verdict == "failed":
        return last.model_copy(update={"outcome": "error", "code": "checks_failed"})
    return last


def to_accept(last: Last, verification: Verification, gaps: list[str]) -> JsonValue:
    shown = verification.model_dump(include={"commit", "verdict", "score", "flags"})
    return {**shown, "files": last.result["files"], "gaps": [*gaps]}
