"""The bodies of the task routes."""

from datetime import datetime
from typing import Literal

from chat.api.schemas import Id, Note
from chat.protocol import ApprovalRequested, Error, Outcome, Shape, Status
from chat.protocol.tasks import ChangedFile, Requirement, Task, TaskId, TaskStatus, Verification
from chat.protocol.team import State
from experts.tasks.plans import Edited


class TaskDetail(Task):
    """`stopped`: the run ended while it was going."""

    status: TaskStatus | Literal["pending", "stopped"] = "pending"
    attempt: int = 0
    commit: str | None = None
    files: list[ChangedFile] = []
    text: str = ""
    error: Error | None = None


class TaskState(Shape):
    """`done` counts the tasks that have ended, however. `commit` holds all the work so far."""

    run_id: str
    status: Status
    outcome: Outcome | None
    state: State
    iteration: int
    iterations: int
    done: int
    total: int
    current: list[str]
    tasks: list[TaskDetail]
    requirements: list[Requirement]
    features: list[str]
    risks: list[str]
    uncovered: list[str]
    verification: Verification | None
    approvals: list[ApprovalRequested]
    base: str | None
    commit: str | None
    notes: list[str]


class Action(Shape):
    """`seq` and `type` are those of its event. `task` is empty for the run as a whole."""

    seq: int
    at: datetime
    type: str
    task: str
    text: str


class OneTask(Shape):
    task: TaskId


class AnyTask(Shape):
    task: TaskId | None = None


class TaskPlanEdit(Edited):
    approval_id: Id
    note: Note = ""
