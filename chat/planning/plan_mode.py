"""The mode `plan`: one agent plans, executes and verifies. Only executing may change anything."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from django.utils.translation import gettext as _
from pydantic import JsonValue

from chat.durable import Scope
from chat.engine.agent import Agent
from chat.engine.quoting import put
from chat.engine.react import execute
from chat.llm.messages import Message
from chat.llm.usage import BudgetSpent
from chat.models import Run
from chat.planning.answering import ANSWER_TOKENS, combine, outcome_of, shortfalls, with_notes
from chat.planning.attempts import RESULT_TOKENS, attempt
from chat.planning.brief import Brief
from chat.planning.confirmation import confirm
from chat.planning.drafts import Draft
from chat.planning.phases import REASONS, run_phases
from chat.planning.planner import PLAN_TOKENS, undivided, write_plan
from chat.planning.plans import PlanOptions, as_phases, require_valid
from chat.planning.prompts import planning_prompt
from chat.planning.states import enter, looking
from chat.planning.verification import verify
from chat.planning.work import Ended, Work
from chat.protocol.team import CollaborationGraph, Phase
from chat.runs.ending import Ending
from chat.runs.modes import Job


def check(run: Run) -> None:
    if plan := PlanOptions.model_validate(run.options).plan:
        require_valid(plan)


async def plan_and_execute(job: Job) -> Ending:
    brief, options = Brief(job), PlanOptions.model_validate(job.run.options)
    await enter(job.scope, "planning")
    try:
        graph = await first_plan(job, brief, options)
        agreed = await confirm(job, brief, graph, partial(new_plan, job.agent, brief), show)
    except BudgetSpent:
        return Ending("budget")
    if agreed is None:
        return Ending("cancelled")

    await enter(job.scope, "executing")
    work = Work(job, brief, agreed)
    await run_phases(work, partial(perform, work))
    errors = [each.step.error.code for each in work.results() if each.step.error]
    if len(errors) == len(work.phases):
        return nothing_done(work, errors)

    verdict, repairs = await verify(work, options.reworks)
    await enter(job.scope, "answering")
    answer = await combine(work, partial(job.agent.terse, ANSWER_TOKENS), repairs)
    notes = shortfalls(work)
    if verdict.verdict == "failed":
        notes.append(_("The work did not pass verification. %(why)s") % {"why": verdict.feedback})
    elif verdict.verdict == "unverified":
        notes.append(_("The work was not verified. %(why)s") % {"why": verdict.feedback})
    outcome = outcome_of(work, answer.outcome, sound=verdict.verdict != "failed")
    result: JsonValue = {"verification": verdict.model_dump(), "degraded": work.degraded}
    return Ending(outcome, with_notes(answer.text, notes), result)


async def first_plan(job: Job, brief: Brief, options: PlanOptions) -> CollaborationGraph:
    scope = job.scope / "plan-1"
    if options.plan:
        await show(scope, graph := CollaborationGraph(phases=as_phases(options.plan)))
        return graph
    task = put(await brief.request(job.agent.model.prompt_room // 2), planning_prompt("explore"))
    found = await execute(
        looking(job.agent, "planning"),
        job.scope / "explore",
        [*brief.earlier, Message("user", task)],
    )
    return await new_plan(job.agent, brief, scope, found.text, [])


async def new_plan(
    agent: Agent, brief: Brief, scope: Scope, advice: str, before: Sequence[Phase]
) -> CollaborationGraph:
    async def write() -> CollaborationGraph:
        phases = await write_plan(agent.terse(PLAN_TOKENS), scope, brief, {}, advice, before)
        return CollaborationGraph(phases=phases) if phases else undivided(brief)

    return await scope.step(CollaborationGraph, write)


async def show(scope: Scope, graph: CollaborationGraph) -> None:
    await scope.announce("shown", graph)


async def perform(work: Work, phase: Phase, scope: Scope, draft: Draft) -> Ended:
    agent = replace(work.job.agent.terse(RESULT_TOKENS), workspace=draft.workspace)
    return await attempt(work, phase, scope, agent)


def nothing_done(work: Work, errors: Sequence[str]) -> Ending:
    if provider := next((code for code in errors if code not in REASONS), None):
        return Ending("error", error_code=provider)
    if "deadline" in errors:
        return Ending("timeout", with_notes("", shortfalls(work)))
    if "workspace_failed" in errors:
        return Ending("error", error_code="internal_error")
    if "budget" in errors:
        return Ending("budget", with_notes("", shortfalls(work)))
    return Ending("empty_fallback")
