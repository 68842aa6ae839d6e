"""What the server answers, as plain dictionaries. They may hold more keys than are named here."""

from collections.abc import Mapping, Sequence
from typing import Literal, NotRequired, TypedDict

Json = Mapping[str, "Json"] | Sequence["Json"] | str | int | float | bool | None
Autonomy = Literal["assisted", "autonomous", "supervised"]
Status = Literal["queued", "running", "waiting", "paused", "succeeded", "failed", "cancelled"]


class Error(TypedDict):
    code: str
    message: str


class Usage(TypedDict):
    total_tokens: int
    cost: float | None


class RunDetail(TypedDict):
    id: str
    conversation_id: str | None
    mode: str
    model: str
    status: Status
    outcome: str | None
    answer: str | None
    result: Json
    error: Error | None
    limit: str | None
    usage: Usage


class Event(TypedDict):
    seq: int
    run_id: str
    type: str
    path: str
    data: dict[str, Json]


class Approval(TypedDict):
    approval_id: str
    reason: Literal["tool", "plan", "result", "question", "outcome_unknown"]
    name: str | None
    arguments: Json


class Task(TypedDict):
    id: str
    task: str
    type: str
    priority: str
    depends_on: list[str]
    status: NotRequired[str]
    error: NotRequired[Error | None]


class Check(TypedDict):
    name: str
    result: str
    message: str


class Flag(TypedDict):
    path: str
    message: str


class Verification(TypedDict):
    verdict: Literal["passed", "failed", "unverified"]
    score: int
    checks: list[Check]
    flags: list[Flag]


class TaskState(TypedDict):
    run_id: str
    status: Status
    outcome: str | None
    state: str
    iteration: int
    iterations: int
    done: int
    total: int
    current: list[str]
    tasks: list[Task]
    uncovered: list[str]
    verification: Verification | None
    approvals: list[Approval]
    notes: list[str]


class Action(TypedDict):
    seq: int
    at: str
    type: str
    task: str
    text: str


class Started(TypedDict):
    """Only a loaded run has the last two."""

    run_id: str
    conversation_id: str
    autonomy: NotRequired[Autonomy]
    left_out: NotRequired[list[str]]
