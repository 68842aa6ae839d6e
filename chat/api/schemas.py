"""The bodies of the REST API. OpenAPI and the browser's types are generated from them."""

from datetime import datetime
from typing import Annotated, Generic, Literal, TypeVar

from pydantic import BeforeValidator, ConfigDict, Field, JsonValue, StrictBool, StringConstraints

from chat.protocol import Autonomy, Envelope, Error, Outcome, Shape, Status

Item = TypeVar("Item")
Id = Annotated[str, StringConstraints(min_length=1, max_length=64)]
Words = Annotated[str, StringConstraints(pattern=r"\S")]
Title = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Note = Annotated[str, StringConstraints(max_length=10_000)]


def not_boolean(value: object) -> object:
    """To Python, true equals 1."""
    return None if isinstance(value, bool) else value


NOT_BOOLEAN = BeforeValidator(not_boolean)


class Page(Shape, Generic[Item]):
    results: list[Item]
    next: str | None = None

    @classmethod
    def model_parametrized_name(cls, params: tuple[object, ...]) -> str:
        """OpenAPI allows no brackets in a name."""
        return f"{getattr(params[0], '__name__', '')}Page"


class ErrorBody(Shape):
    error: Error


class NewRun(Shape):
    """`edit` names a user's message and `regenerate` an answer: the run adds a sibling of it."""

    model_config = ConfigDict(allow_inf_nan=False)

    content: str = ""
    conversation_id: Id | None = None
    attachments: list[Id] | None = Field(default=None, max_length=20)
    mode: str = "auto"
    model: str | None = Field(default=None, max_length=200)
    autonomy: Autonomy = "assisted"
    max_steps: int = Field(default=25, ge=1, le=200, strict=True)
    max_tokens: int | None = Field(default=None, ge=1, le=2_000_000_000, strict=True)
    options: dict[str, JsonValue] = {}
    edit: Id | None = None
    regenerate: Id | None = None


class RunAccepted(Shape):
    run_id: str
    conversation_id: str | None


class Usage(Shape):
    """`cost` is in US dollars, and null where a price is unknown."""

    prompt_tokens: int
    completion_tokens: int
    cached_tokens: int
    total_tokens: int
    cost: float | None
    estimated: bool


class RunDetail(Shape):
    id: str
    conversation_id: str | None
    mode: str
    model: str
    status: Status
    outcome: Outcome | None
    answer: str | None
    result: JsonValue
    error: Error | None
    # Which of the admin's limits ended it, in a sentence.
    limit: str | None = None
    usage: Usage
    created_at: datetime
    finished_at: datetime | None


class TraceStep(Shape):
    """One attempt at a model call, or one tool call. `status` is `ok`, `running` or a cause."""

    path: str
    kind: Literal["model", "tool"]
    name: str
    attempt: int
    status: str
    started_at: datetime
    duration_ms: int | None
    usage: Usage | None


class Trace(Shape):
    run_id: str
    steps: list[TraceStep]
    usage: Usage


class ApprovalAnswer(Shape):
    approve: StrictBool
    note: Note = ""


class NewIntervention(Shape):
    content: Words


class NewFeedback(Shape):
    rating: Annotated[Literal[1, -1], NOT_BOOLEAN]
    comment: Note = ""


class ChatRequest(Shape):
    message: Words
    conversation_id: Id | None = None


class FileInfo(Shape):
    id: str
    name: str
    size: int


class WorkspaceFile(Shape):
    path: str
    size: int


class RunSnapshot(Shape):
    """A run's events up to `last_seq`, with each stream of text joined into one event."""

    id: str
    mode: str
    model: str
    status: Status
    rating: Literal[1, -1] | None
    last_seq: int
    events: list[Envelope]


class MessageDetail(Shape):
    """`siblings` are the versions of this message, itself included, oldest first."""

    id: str
    role: Literal["user", "assistant"]
    content: str
    run_id: str | None
    siblings: list[str]
    attachments: list[FileInfo]
    run: RunSnapshot | None


class ConversationSummary(Shape):
    id: str
    title: str
    updated_at: datetime
    active_run_id: str | None
    active_status: Status | None
    pinned: bool
    archived: bool


class ConversationDetail(ConversationSummary):
    """The newest messages of the chosen branch. `earlier` is the URL of those before them."""

    messages: list[MessageDetail]
    earlier: str | None
    model: str | None
    autonomy: Autonomy
    # As `model` and `autonomy`, those of the newest message's run.
    collections: list[str] = []
    assistant: str = ""
    board: JsonValue = None
    debate: JsonValue = None
    collaboration: JsonValue = None


class NewConversation(Shape):
    title: Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)] = ""


class ConversationChange(Shape):
    """`branch` names a message; the conversation then follows the newest path through it."""

    title: Title | None = None
    branch: Id | None = None
    pinned: StrictBool | None = None
    archived: StrictBool | None = None


class ModelChoice(Shape):
    id: str
    provider: str
    default: bool
