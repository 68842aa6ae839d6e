"""A task run as its owner is shown it: its state, and the history of its actions."""

from datetime import UTC, datetime

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from chat.models import Run
from chat.protocol import (
    ApprovalRequested,
    ApprovalResolved,
    Intervention,
    Payload,
    Progress,
    ToolCall,
)
from chat.protocol.tasks import TaskPlan, TaskProject, TaskStep, Verification
from chat.protocol.team import StateChanged
from experts.tasks.schemas import Action, TaskDetail, TaskState
from experts.tasks.standing import TELLING, Standing, events_of

ENDED = ("succeeded", "unchanged", "failed", "skipped")
LONGEST_ACTION = 300
# For states, tasks, checks and what a run asks about.
WORDS = {
    "planning": gettext_lazy("Planning…"),
    "awaiting_approval": gettext_lazy("Waiting for you"),
    "executing": gettext_lazy("Working…"),
    "verifying": gettext_lazy("Verifying…"),
    "completed": gettext_lazy("Ended"),
    "running": gettext_lazy("Started"),
    "checking": gettext_lazy("Checking"),
    "fixing": gettext_lazy("Fixing"),
    "redoing": gettext_lazy("Redoing"),
    "succeeded": gettext_lazy("Done"),
    "unchanged": gettext_lazy("No changes"),
    "skipped": gettext_lazy("Not run"),
    "passed": gettext_lazy("Passed"),
    "failed": gettext_lazy("Failed"),
    "unverified": gettext_lazy("Unverified"),
    "plan": gettext_lazy("the plan"),
    "result": gettext_lazy("the result"),
    "paused": gettext_lazy("Paused"),
    "resumed": gettext_lazy("Resumed"),
    "recovered": gettext_lazy("Went on after the server was interrupted"),
}


def state_of(run: Run) -> TaskState:
    standing, tasks = Standing.of(run), []
    for task in standing.plan.tasks:
        step = standing.steps.get(task.id)
        found = step.model_dump(exclude={"task"}) if step else {}
        if run.finished_at and step and step.status not in ENDED:
            found["status"] = "stopped"
        tasks.append(TaskDetail(**task.model_dump(), **found))
    # A run that is stopped from outside cannot log its last state.
    is_cut = run.finished_at and standing.state.state != "completed"
    project = standing.project
    return TaskState(
        **standing.plan.model_dump(include={"requirements", "features", "risks", "uncovered"}),
        run_id=run.pk,
        status=run.status,
        outcome=run.outcome or None,
        state="failed" if is_cut else standing.state.state,
        iteration=standing.state.iteration,
        iterations=project.iterations if project else 0,
        done=sum(task.status in ENDED for task in tasks),
        total=len(tasks),
        current=[task.id for task in tasks if task.status not in (*ENDED, "pending", "stopped")],
        tasks=tasks,
        verification=standing.verification,
        approvals=list(standing.approvals.values()),
        base=project.base if project else None,
        commit=standing.head,
        notes=project.notes if project else [],
    )


def times_of(run: Run) -> dict[str, tuple[float, float]]:
    """When each step began and ended. A call that had to be approved began by asking."""
    steps = run.steps.values_list("path", "started", "seconds")
    times = {path: (started, started + seconds) for path, started, seconds in steps}
    for path, asked in list(times.items()):
        call, _slash, name = path.rpartition("/")
        if name.startswith("ask-"):
            began, ended = times.get(call, asked)
            times[call] = min(began, asked[0]), ended
    return times


def history_of(run: Run) -> list[Action]:
    """A call has the time at which its step began, and others that at which theirs ended.

    Going on is no step, and has the time at which the next one began.
    """
    times, at = times_of(run), run.created_at
    actions: list[Action] = []
    going_on: int | None = None
    for seq, path, event in events_of(run, (*TELLING, ToolCall, Intervention, Progress)):
        if not (text := describe(event)):
            continue
        if isinstance(event, ApprovalRequested | ApprovalResolved):
            step = "ask" if isinstance(event, ApprovalRequested) else "answer"
            path += f"/{step}-{event.approval_id}"
        if isinstance(event, Progress):
            if event.code != "paused" and going_on is None:
                going_on = len(actions)
        elif path in times:
            began, ended = (max(at, datetime.fromtimestamp(each, UTC)) for each in times[path])
            if going_on is not None:
                actions[going_on:] = [
                    a.model_copy(update={"at": began}) for a in actions[going_on:]
                ]
            at, going_on = began if isinstance(event, ToolCall) else ended, None
        task = path.split("/")[1] if path.startswith("task/") else ""
        line = " ".join(text[: 2 * LONGEST_ACTION].split())[:LONGEST_ACTION]
        actions.append(Action(seq=seq, at=at, type=event.type, task=task, text=line))
    return actions


def describe(event: Payload) -> str:
    match event:
        case StateChanged():
            return word(event.state)
        case TaskProject():
            return _("Opened the project. Files: %(count)d") % {"count": event.files}
        case TaskPlan():
            return _("Planned: %(ids)s") % {"ids": ", ".join(task.id for task in event.tasks)}
        case TaskStep():
            paths = ", ".join(file.path for file in event.files)
            return labelled(word(event.status), event.error.message if event.error else paths)
        case ToolCall():
            given = event.arguments
            values = given.values() if isinstance(given, dict) else [given]
            return labelled(event.name, " · ".join(map(str, values)))
        case Verification():
            names = (check.name for check in event.checks if check.result == event.verdict)
            return labelled(word(event.verdict), ", ".join(names))
        case ApprovalRequested():
            return _("Asked for approval: %(what)s") % {"what": event.name or word(event.reason)}
        case ApprovalResolved():
            return f"{_('Approved.') if event.approved else _('Rejected.')} {event.note}"
        case Intervention():
            return event.text
        case Progress(code="paused" | "resumed" | "recovered"):
            return word(event.code)
    return ""


def word(code: str) -> str:
    return str(WORDS.get(code, code))


def labelled(label: str, detail: str) -> str:
    return f"{label}: {detail}" if detail else label
