"""A plan of tasks as a person gives it, and what is worked out from one."""

from collections.abc import Collection, Sequence
from typing import Annotated, get_args

from django.utils.translation import gettext as _
from pydantic import Field, StringConstraints

from chat.durable.graph import ancestors
from chat.errors import Refusal
from chat.planning.plans import PhaseId, PlannedPhase
from chat.protocol import Shape
from chat.protocol.tasks import Priority, Task, TaskId, TaskPlan, TaskType

MOST_TASKS = 100
MOST_REQUIREMENTS = 1000
FIX = "fix."
# The types of task that are meant to change files, and the statuses from which others can go on.
WRITING, CARRIED_OUT = ("code", "file", "test"), ("succeeded", "unchanged")


class PlannedTask(PlannedPhase):
    type: TaskType = "code"
    priority: Priority = "medium"
    depends_on: list[PhaseId] = Field(default=[], max_length=MOST_TASKS)
    requirements: list[Annotated[str, StringConstraints(max_length=40)]] = Field(
        default=[], max_length=MOST_REQUIREMENTS
    )


Plan = Annotated[list[PlannedTask], Field(min_length=1, max_length=MOST_TASKS)]


class Edited(Shape):
    """What is approved in place of a plan. With `only`, just those tasks and what they need run."""

    plan: Plan
    only: list[TaskId] = []


def as_tasks(planned: Sequence[PlannedTask], prefix: str = "") -> list[Task]:
    return [
        Task(
            **each.model_dump(include={"task", "type", "priority", "requirements"}),
            id=prefix + each.id,
            depends_on=[prefix + name for name in dict.fromkeys(each.depends_on)],
        )
        for each in planned
    ]


def with_tasks(plan: TaskPlan, tasks: Sequence[Task]) -> TaskPlan:
    served = {name for task in tasks for name in task.requirements}
    uncovered = [each.id for each in plan.requirements if each.id not in served]
    return plan.model_copy(update={"tasks": list(tasks), "uncovered": uncovered})


def graph_of(tasks: Sequence[Task]) -> dict[str, list[str]]:
    """The most urgent first, since the scheduler starts the earliest of those that are ready."""
    ranked = sorted(tasks, key=lambda task: get_args(Priority).index(task.priority))
    return {task.id: task.depends_on for task in ranked}


def with_needs(tasks: Sequence[Task], chosen: Collection[str]) -> set[str]:
    needs = ancestors(graph_of(tasks))
    return set(chosen).union(*(needs.get(name, ()) for name in chosen))


def require_among(chosen: Collection[str], known: Collection[str]) -> None:
    if unknown := ", ".join(name for name in chosen if name not in known):
        raise Refusal("invalid_request", _("The plan has no task %(id)s.") % {"id": unknown})
