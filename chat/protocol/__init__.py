"""The events of every run. The browser's types are generated from this package."""

from operator import not_
from typing import ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue

Status = Literal["queued", "running", "waiting", "paused", "succeeded", "failed", "cancelled"]
Outcome = Literal[
    "success",
    "unverified",
    "incomplete",
    "timeout",
    "truncated",
    "budget",
    "empty_fallback",
    "cancelled",
    "error",
]
Autonomy = Literal["assisted", "autonomous", "supervised"]
ApprovalReason = Literal["tool", "plan", "result", "question", "outcome_unknown"]
Reading = Literal["private", "untrusted"]


class Shape(BaseModel):
    """An immutable value that crosses a process boundary as JSON."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class Payload(Shape):
    """The `data` of an event."""

    type: ClassVar[str]


class Error(Shape):
    code: str
    message: str


class RunStarted(Payload):
    type = "run_started"
    mode: str


class RunFinished(Payload):
    """Exactly one in each run, and the last."""

    type = "run_finished"
    status: Status
    outcome: Outcome
    error: Error | None = Field(default=None, exclude_if=lambda error: error is None)


class Text(Payload):
    """A piece of a model's reply. A higher `attempt` on a path replaces all text before it."""

    text: str
    attempt: int


class Token(Text):
    type = "token"


class Thinking(Text):
    type = "thinking"


class ToolCall(Payload):
    """`arguments` is the model's raw text where that was not a JSON object."""

    type = "tool_call"
    call_id: str
    name: str
    arguments: JsonValue


class Source(Shape):
    """An answer cites it as `[number]`. `excerpt`: a search quoted it, and it was not opened.

    With a `page`, it is of the document at that path of the API, and `quote` is what was found.
    """

    url: str
    title: str = ""
    number: int | None = None
    excerpt: bool = False
    page: int | None = None
    quote: str = ""


class ToolResult(Payload):
    """Has the path of its call. `files` are paths in the workspace.

    `reads` is what the content exposed the model to. `vouches`: its sources may be fetched.
    """

    type = "tool_result"
    call_id: str
    ok: bool
    content: str
    files: list[str] = Field(default=[], exclude_if=not_)
    sources: list[Source] = Field(default=[], exclude_if=not_)
    reads: list[Reading] = Field(default=[], exclude_if=not_)
    vouches: bool = Field(default=False, exclude_if=not_)


class ApprovalRequested(Payload):
    """For a tool, has the path of its call."""

    type = "approval_requested"
    approval_id: str
    reason: ApprovalReason
    name: str | None = None
    arguments: JsonValue = None


class ApprovalResolved(Payload):
    """`edited` is what the owner approved in place of the `arguments` that were shown."""

    type = "approval_resolved"
    approval_id: str
    reason: ApprovalReason
    approved: bool
    note: str = ""
    edited: JsonValue = Field(default=None, exclude_if=lambda edited: edited is None)


class Intervention(Payload):
    """Words that the owner sent to a run in progress. `late`: it ended without reading them."""

    type = "intervention"
    text: str
    late: bool = False


class Compress(Payload):
    """Earlier messages were left out or shortened to fit the model's context."""

    type = "compress"
    dropped: int
    shortened: int
    tokens_before: int
    tokens_after: int


class Progress(Payload):
    """`detail` is an error code for `retrying` and a model id for `fallback_model`.

    It is a model id for `no_vision` too, and the files' names for `unreadable_image`.

    For `limit` it is a sentence: which of the admin's limits stopped a call, and when it resets.

    For `working` it names the stage, of which `done` out of `total` is behind.
    """

    type = "progress"
    code: Literal[
        "retrying",
        "fallback_model",
        "recovered",
        "restored",
        "paused",
        "resumed",
        "loop_detected",
        "steps_exhausted",
        "wary",
        "no_vision",
        "unreadable_image",
        "limit",
        "working",
    ]
    detail: str = ""
    done: int | None = Field(default=None, exclude_if=lambda count: count is None)
    total: int | None = Field(default=None, exclude_if=lambda count: count is None)


class FinalAnswer(Payload):
    type = "final_answer"
    text: str
    outcome: Outcome = "success"


CommonEvent = (
    RunStarted
    | RunFinished
    | Token
    | Thinking
    | ToolCall
    | ToolResult
    | ApprovalRequested
    | ApprovalResolved
    | Intervention
    | Compress
    | Progress
    | FinalAnswer
)


class Envelope(Shape):
    """An event as every transport carries it."""

    seq: int
    run_id: str
    conversation_id: str | None
    type: str
    path: str
    data: dict[str, JsonValue]
