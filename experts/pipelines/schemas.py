"""The bodies of the pipelines' routes."""

from datetime import datetime
from typing import Annotated

from pydantic import ConfigDict, Field, StringConstraints

from chat.api.schemas import Id
from chat.protocol import Outcome, Shape, Status
from experts.pipelines.definition import Inputs

Source = Annotated[str, StringConstraints(max_length=500_000)]


class Schedule(Shape):
    """`cron` has five fields. `time_zone` is such as `Asia/Shanghai`, or else the server's."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    cron: Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)]
    time_zone: Annotated[str, StringConstraints(strip_whitespace=True, max_length=100)] = ""
    inputs: Inputs = {}


class NewPipeline(Shape):
    """`source` is the YAML."""

    source: Source
    schedule: Schedule | None = None


class PipelineChange(Shape):
    """A `schedule` of null removes it."""

    source: Source | None = None
    schedule: Schedule | None = None


class NamedInput(Shape):
    name: str
    description: str
    default: str | None


class PipelineSummary(Shape):
    """`skipped` says why the last run that was due did not start."""

    id: str
    name: str
    description: str
    inputs: list[NamedInput]
    schedule: Schedule | None
    next_due: datetime | None
    skipped: str


class PipelineDetail(PipelineSummary):
    source: str


class NewPipelineRun(Shape):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    inputs: Inputs = {}
    attachments: list[Id] | None = Field(default=None, max_length=20)


class PastRun(Shape):
    """`due` is null unless the schedule started it."""

    run_id: str
    conversation_id: str
    status: Status
    outcome: Outcome | None
    created_at: datetime
    due: datetime | None
