"""The first step of a run: its repository, its requirements as text, and its settings."""

import asyncio
import re
from typing import cast

from django.utils.translation import gettext as _
from pydantic import JsonValue

from chat.api.schemas import FileInfo
from chat.documents.problems import PROBLEMS
from chat.documents.reading import Unreadable, read_pages
from chat.engine.quoting import put
from chat.engine.routing import without_mention
from chat.errors import Refusal
from chat.models import Run
from chat.models.conversations import upload_path
from chat.protocol import Autonomy, Shape
from chat.protocol.tasks import TaskPlan, TaskProject, TaskStep
from chat.runs import store
from chat.runs.modes import Job
from experts.tasks.options import Options, continued, require_project
from experts.tasks.plans import CARRIED_OUT
from experts.tasks.project.git import Repository, off_loop
from experts.tasks.project.importing import Imported, import_project
from experts.tasks.project.places import repository_folder
from experts.tasks.settings import FILE, Settings, as_wary_as, on_this_server, settle
from experts.tasks.standing import Standing

LONGEST_REQUEST = 1_000_000
OLDEST_GIT = (2, 38)


class Opened(Shape):
    """`plan` and `done` are carried over from a run that this one continues."""

    project: TaskProject
    settings: Settings
    request: str
    plan: TaskPlan | None = None
    done: list[TaskStep] = []


def loaded(run: Run, stored: JsonValue) -> JsonValue:
    """From a file, it keeps no more freedom than the same request would get here."""
    if run.mode != "task" or not (isinstance(stored, dict) and "settings" in stored):
        return stored  # a task or a phase that is named `project`
    opened, asked = Opened.model_validate(stored), Options.model_validate(run.options).overrides
    chosen = as_wary_as(on_this_server(cast(Autonomy, run.autonomy)).under(asked), opened.settings)
    return opened.model_copy(update={"settings": chosen}).model_dump(mode="json")


def is_recent(version: str) -> bool:
    return tuple(map(int, re.findall(r"\d+", version)[:2])) >= OLDEST_GIT


async def open_project(job: Job, options: Options, repository: Repository) -> Opened:
    if not is_recent(await off_loop(repository.ask, "version")):
        raise Refusal("no_git")
    request, notes = await read_request(job, options)
    earlier = Standing()
    if options.continues:
        earlier = await store.insist(continued, job.run, options)
        await off_loop(repository.take_objects, Repository(repository_folder(options.continues)))
    elif options.project:
        await store.insist(require_project, job.run, options.project)
    if earlier.project:
        imported = Imported(earlier.project.base, earlier.project.files)
    else:
        archive = upload_path(options.project) if options.project else None
        imported = await import_project(repository, archive)
    if left_out := ", ".join(imported.left_out):
        notes.append(_("Left out, as no file or a link out: %(paths)s") % {"paths": left_out})

    own = (await off_loop(repository.read, imported.commit, [FILE])).get(FILE)
    chosen, ignored = await off_loop(settle, job.agent.autonomy, own, options.overrides)
    project = TaskProject(
        base=imported.commit,
        start=earlier.head or imported.commit,
        files=imported.files,
        iterations=chosen.iterations,
        notes=notes + ignored,
    )
    done = [step for step in earlier.steps.values() if step.status in CARRIED_OUT]
    plan = earlier.plan if options.continues else None
    return Opened(project=project, settings=chosen, request=request, plan=plan, done=done)


async def read_request(job: Job, options: Options) -> tuple[str, list[str]]:
    """The message and the attached documents as one text, and notes on what it lacks."""
    parts, notes = [without_mention(job.run.content, "task").strip()], []
    for file in (FileInfo(**each) for each in job.run.attachments):
        if file.id == options.project:
            continue
        try:
            text = await read_pages(
                await asyncio.to_thread(upload_path(file.id).read_bytes), file.name
            )
        except Unreadable as error:
            problem = f"{file.name}: {PROBLEMS[error.code]}"
            # Such as a picture. Any other problem is that of a document which was meant to be read.
            if error.code != "unsupported":
                raise Refusal("invalid_request", problem) from None
            notes.append(problem)
            continue
        parts += text.pages
        if pages := ", ".join(map(str, text.scanned[:20])):
            note = _("In %(name)s these pages are pictures, and were not read: %(pages)s")
            notes.append(note % {"name": file.name, "pages": pages})
    if len(request := put(*parts)) > LONGEST_REQUEST:
        raise Refusal("too_large", _("The requirements can be a million characters long."))
    if not request:
        raise Refusal("invalid_request", " ".join(notes))
    return request, notes
