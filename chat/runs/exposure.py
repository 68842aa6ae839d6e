"""Reads a conversation's exposure from its log, which outlasts a cut context and a crash."""

from pathlib import Path

from django.db.models import Q, QuerySet

from chat.durable import Scope
from chat.engine.agent import Agent
from chat.models import Event, Run, Step
from chat.protocol import ApprovalResolved, Intervention, Reading, ToolResult
from chat.runs import store
from chat.tools.exposure import Exposure

OF_FILES = frozenset[Reading]({"private", "untrusted"})
MARKS = {f"shown-{reading}": reading for reading in sorted(OF_FILES)}


async def expose(scope: Scope, *readings: Reading) -> None:
    """For what a model is shown by no tool. Its answers carry that into later turns."""
    for path, reading in MARKS.items():
        if reading in readings and not (mark := Scope(scope.journal, path)).finished:
            await mark.record()


async def note_leftovers(run: Run, scope: Scope, agent: Agent) -> Agent:
    """Files outlive a cleared conversation. They are noted before a command can hide them."""
    folder = agent.workspace.root
    if not run.follows and folder.is_dir() and await store.insist(predates_log, folder, run):
        await expose(scope, *OF_FILES)
    return agent


def predates_log(folder: Path, run: Run) -> bool:
    began = runs_with(run).only("created_at").earliest("created_at").created_at
    return any(folder.iterdir()) and folder.stat().st_mtime < began.timestamp()


def runs_with(run: Run) -> QuerySet[Run]:
    related = Q(conversation_id=run.conversation_id) if run.conversation_id else Q(pk=run.pk)
    return Run.objects.filter(related)


async def exposure_of(run: Run) -> Exposure:
    return await store.insist(logged, run)


def logged(run: Run) -> Exposure:
    runs = runs_with(run)
    asked = list(runs.values_list("content", "attachments"))
    trusted, public = [content for content, _ in asked], list[str]()
    marks = Step.objects.filter(run__in=runs, path__in=MARKS).values_list("path", flat=True)
    readings = {MARKS[path] for path in marks}
    # What was imported has no log, or one that is somebody's file, so it may hold anything.
    imported = runs.filter(conversation__imported_at__isnull=False)
    if any(attachments for _, attachments in asked) or imported.exists():
        readings.update(OF_FILES)
    only_memory = readings == {"private"}
    kinds = (ToolResult.type, Intervention.type, ApprovalResolved.type)
    events = Event.objects.filter(run__in=runs, type__in=kinds)
    for kind, data in events.values_list("type", "data").iterator():
        if kind == Intervention.type:
            trusted.append(Intervention.model_validate_json(data).text)
        elif kind == ApprovalResolved.type:
            trusted.append(ApprovalResolved.model_validate_json(data).note)
        else:
            result = ToolResult.model_validate_json(data)
            readings.update(result.reads)
            only_memory &= "private" not in result.reads
            # Not the excerpts, which a page's author wrote.
            trusted += (source.url for source in result.sources if result.vouches)
            public += [result.content] if result.vouches else []
    return Exposure(frozenset(readings), trusted, run.owner_id, public, only_memory)
