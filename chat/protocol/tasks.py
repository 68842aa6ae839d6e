"""The events of the task agent. Its states are announced by `StateChanged`."""

from typing import Annotated, Literal

from pydantic import StringConstraints

from chat.protocol import Error, Payload, Shape

# A journal may come from a file, and these go into commands and the names of folders.
Hash = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{40}$")]
TaskId = Annotated[str, StringConstraints(pattern=r"^([\w-]+\.)?[\w-]+$", max_length=49)]

TaskType = Literal["code", "file", "shell", "analysis", "design", "test"]
Priority = Literal["critical", "high", "medium", "low"]
TaskStatus = Literal[
    "running", "checking", "fixing", "redoing", "succeeded", "unchanged", "failed", "skipped"
]
Verdict = Literal["passed", "failed", "unverified"]
Severity = Literal["critical", "error", "warning"]


class Requirement(Shape):
    id: str
    text: str
    criteria: list[str] = []


class Task(Shape):
    """`requirements` are the ids of those that it serves."""

    id: TaskId
    task: str
    type: TaskType = "code"
    priority: Priority = "medium"
    depends_on: list[TaskId] = []
    requirements: list[str] = []


class TaskProject(Payload):
    """`base` is the project as it came, and `start` has the work of a run that this one continues.

    `notes` say what of it was left out or not followed.
    """

    type = "task_project"
    base: Hash
    start: Hash
    files: int
    iterations: int
    notes: list[str] = []


class TaskPlan(Payload):
    """The whole plan, with the tasks that have ended. It replaces the one before.

    `uncovered` are the ids of requirements that no task serves.
    `degraded`: the model's plan was unusable. `cached`: no model was asked.
    """

    type = "task_plan"
    tasks: list[Task]
    requirements: list[Requirement] = []
    features: list[str] = []
    risks: list[str] = []
    uncovered: list[str] = []
    degraded: bool = False
    cached: bool = False


class ChangedFile(Shape):
    path: str
    change: Literal["added", "changed", "deleted"]


class TaskStep(Payload):
    """Where a task stands. Its work streams under `task/ID/work-ATTEMPT/`.

    `redoing`: another task changed the same lines first. `unchanged`: it was to change files, and
    changed none. `reused`: it was done by the run that this one continues.
    """

    type = "task_step"
    task: TaskId
    status: TaskStatus
    attempt: int = 1
    text: str = ""
    truncated: bool = False
    commit: Hash | None = None
    files: list[ChangedFile] = []
    error: Error | None = None
    reused: bool = False


class CheckResult(Shape):
    """`message` is one line. `output` is what was printed, or while `running` its next piece.

    A failure whose severity is `warning` was there before the work, and does not fail the run.
    """

    name: str
    command: str
    result: Literal["running", "passed", "failed", "unverified"]
    severity: Severity
    message: str = ""
    output: str = ""
    seconds: float = 0


class TaskCheck(Payload):
    """A check, or the installation of dependencies, has begun or ended.

    `task` is empty where it is for the whole project.
    """

    type = "task_check"
    task: str
    check: CheckResult


class Flag(Shape):
    """A change that may have made the checks easier to pass."""

    code: Literal["test_deleted", "test_weakened", "settings_changed", "check_silenced"]
    path: str
    message: str


class Verification(Payload):
    """Of one task's changes, or of everything where `task` is empty. `score` is out of 100."""

    type = "verification"
    task: str
    commit: Hash
    verdict: Verdict
    score: int
    checks: list[CheckResult]
    flags: list[Flag] = []


TaskEvent = TaskProject | TaskPlan | TaskStep | TaskCheck | Verification
