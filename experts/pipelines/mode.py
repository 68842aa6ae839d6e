"""The mode `pipeline`. Its steps are phases, so each works on its own copy of the files."""

from dataclasses import replace

from django.utils.translation import gettext as _
from pydantic import JsonValue

from chat.engine.quoting import put
from chat.planning.answering import shortfalls, with_notes
from chat.planning.brief import Brief
from chat.planning.phases import run_phases
from chat.planning.work import Work
from chat.protocol.team import CollaborationGraph, Phase
from chat.runs.ending import Ending
from chat.runs.exposure import exposure_of
from chat.runs.modes import Job
from chat.tools.exposure import Exposure
from experts.pipelines.definition import AgentStep, Definition
from experts.pipelines.starting import Options
from experts.pipelines.steps import Steps
from experts.pipelines.templates import Values, filled
from experts.roster.cast import Cast
from experts.team.members import Team


async def run_pipeline(job: Job) -> Ending:
    options = Options.model_validate(job.run.options)
    pipeline = options.pipeline
    inputs = {f"inputs.{name}": value for name, value in options.inputs.items()}
    graph = CollaborationGraph(phases=phases_of(pipeline, inputs))
    job = trusting(job, [phase.task for phase in graph.phases])
    brief = Brief(job)
    # A saved plan is named for the request that it first had, which would mislead.
    brief.goal = pipeline.purpose(options.inputs) or pipeline.name
    await job.scope.announce("shown", graph)
    experts = [phase.expert for phase in graph.phases if phase.expert]
    team = Team(job, brief, await Cast.of(job, only=experts)) if experts else None
    steps = Steps(Work(job, brief, graph), {step.id: step for step in pipeline.steps}, inputs, team)
    await run_phases(steps.work, steps.perform, width=pipeline.concurrency)
    return ending_of(steps, pipeline)


def trusting(job: Job, tasks: list[str]) -> Job:
    """The owner wrote them, so a search or an address in one needs no approval."""

    async def exposure() -> Exposure:
        logged = await exposure_of(job.run)
        return replace(logged, trusted=[*logged.trusted, *tasks])

    return replace(job, agent=replace(job.agent, exposure=exposure))


def phases_of(pipeline: Definition, inputs: Values) -> list[Phase]:
    """A model is handed a result as data beside its task, which only points at it."""
    pointers = {f"steps.{step.id}": _("[the result of %s]") % step.id for step in pipeline.steps}
    return [
        Phase(
            id=step.id,
            task=filled(step.task, {**inputs, **pointers}),
            expert=step.expert or "" if isinstance(step, AgentStep) else "",
            depends_on=step.needs,
        )
        for step in pipeline.steps
    ]


def ending_of(steps: Steps, pipeline: Definition) -> Ending:
    work = steps.work
    result: JsonValue = {
        "steps": {
            each.step.phase: each.step.model_dump(include={"status", "error"}) | {"text": each.text}
            for each in work.results()
        }
    }
    errors = {each.step.phase: each.step.error for each in work.results() if each.step.error}
    causes = {key: it for key, it in errors.items() if it.code != "dependency_failed"}
    if any(error.code != "budget" for error in causes.values()):
        message = " ".join(
            _("Step %(id)s failed: %(why)s") % {"id": key, "why": error.message}
            for key, error in causes.items()
        )
        return Ending("error", message, result, "step_failed", message)
    done = [name for name in work.graph if name not in errors]
    needed = {name for each in done for name in work.graph[each]}
    last = {name: work.ended[name].text for name in done if name not in needed}
    results = [f"**{name}**\n\n{text}" if len(last) > 1 else text for name, text in last.items()]
    if causes:
        return Ending("budget", with_notes(put(*results), shortfalls(work)), result)
    answer = filled(pipeline.output, steps.values) or put(*results) or _("All steps are done.")
    is_cut = any(each.step.truncated for each in work.results())
    return Ending(
        "incomplete" if is_cut else "success", with_notes(answer, shortfalls(work)), result
    )
