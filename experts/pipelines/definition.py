"""What a pipeline is, and what makes one valid."""

from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, ClassVar

from django.utils.translation import gettext as _
from pydantic import (
    ConfigDict,
    Discriminator,
    Field,
    JsonValue,
    StringConstraints,
    Tag,
    model_validator,
)
from pydantic_core import to_json

from chat.engine.quoting import put
from chat.errors import Refusal
from chat.protocol import Autonomy, Shape
from experts.pipelines.templates import names_in, quoted_in
from experts.roster.definitions import MOST_ROUNDS, MOST_SEATS
from experts.team.options import MOST_MEMBERS

MOST_STEPS, MOST_INPUTS, LONGEST_TEXT = 100, 50, 20_000
KINDS = ("agent", "board", "team", "tool", "fill")

Key = Annotated[str, StringConstraints(pattern=r"^[\w-]+$", max_length=40)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Text = Annotated[str, StringConstraints(max_length=LONGEST_TEXT)]
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=20_000)]
Inputs = Annotated[dict[Key, Text], Field(max_length=MOST_INPUTS)]
# The keys that lead to a value in the YAML.
Place = tuple[str | int, ...]


class Strict(Shape):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class PipelineInput(Strict):
    """Without a `default`, it must be given."""

    description: Text = ""
    default: Text | None = None

    @model_validator(mode="before")
    @classmethod
    def name_alone(cls, given: object) -> object:
        return given or {}


class BaseStep(Strict):
    kind: ClassVar[str]
    id: Key
    depends_on: list[Key] = Field(default=[], max_length=MOST_STEPS)

    @property
    def placeholders(self) -> list[tuple[str, str]]:
        """Each with the key that holds it."""
        fields = self.model_dump().items()
        return [(key, name) for key, value in fields for name in names_in(value)]

    @property
    def needs(self) -> list[str]:
        """Using a step's result is depending on it."""
        named = (name.partition(".") for _key, name in self.placeholders)
        used = [step for source, _dot, step in named if source == "steps"]
        return list(dict.fromkeys([*self.depends_on, *used]))

    @property
    def seated(self) -> list[str]:
        return []

    @property
    def task(self) -> str:
        return str(getattr(self, self.kind))


class AgentStep(BaseStep):
    kind = "agent"
    agent: Words
    expert: Name | None = None

    @property
    def seated(self) -> list[str]:
        return [self.expert] if self.expert else []


class BoardStep(BaseStep):
    kind = "board"
    board: Words
    experts: list[Name] = Field(default=[], max_length=MOST_SEATS)
    rounds: int | None = Field(default=None, ge=1, le=MOST_ROUNDS)

    @property
    def seated(self) -> list[str]:
        return self.experts


class TeamStep(BaseStep):
    kind = "team"
    team: Words
    experts: list[Name] = Field(default=[], max_length=MOST_MEMBERS)

    @property
    def seated(self) -> list[str]:
        return self.experts


class ToolStep(BaseStep):
    kind = "tool"
    tool: Name
    arguments: dict[str, JsonValue] = {}

    @property
    def task(self) -> str:
        given = ", ".join(
            f"{name}: {value if isinstance(value, str) else to_json(value).decode()}"
            for name, value in self.arguments.items()
        )
        return f"{self.tool} ({given})" if given else self.tool


class FillStep(BaseStep):
    """`fill` is a table's name or id."""

    kind = "fill"
    fill: Name
    fields: list[Name] = Field(min_length=1, max_length=50)
    instruction: Text = ""
    filter: Text | None = None
    overwrite: bool = False

    @property
    def task(self) -> str:
        return f"{self.fill} ({', '.join(self.fields)}) {self.instruction}"


def kind_of(step: object) -> str | None:
    if isinstance(step, BaseStep):
        return f"<{step.kind}>"
    kinds = [kind for kind in KINDS if isinstance(step, dict) and kind in step]
    return f"<{kinds[0]}>" if len(kinds) == 1 else None


Step = Annotated[
    Annotated[AgentStep, Tag("<agent>")]
    | Annotated[BoardStep, Tag("<board>")]
    | Annotated[TeamStep, Tag("<team>")]
    | Annotated[ToolStep, Tag("<tool>")]
    | Annotated[FillStep, Tag("<fill>")],
    Discriminator(kind_of),
]
# Placeholders stand in these alone. In a formula or a name, a value could change the meaning.
TEMPLATED = ("agent", "board", "team", "arguments", "fill", "instruction", "output")


class Definition(Strict):
    """Without `output`, the answer is the results of the steps that no other needs."""

    name: Name
    description: Text = ""
    inputs: dict[Key, PipelineInput] = Field(default={}, max_length=MOST_INPUTS)
    steps: list[Step] = Field(min_length=1, max_length=MOST_STEPS)
    output: Text = ""
    model: Name | None = None
    autonomy: Autonomy = "assisted"
    concurrency: int = Field(default=4, ge=1, le=16)
    max_tokens: int | None = Field(default=None, ge=1, le=2_000_000_000)
    step_seconds: int | None = Field(default=None, ge=1, le=86_400)

    def faults(self) -> Iterator[tuple[Place, str]]:
        ids = [step.id for step in self.steps]
        known = {*(f"steps.{key}" for key in ids), *(f"inputs.{key}" for key in self.inputs)}
        used: list[tuple[Place, str]] = [(("output",), name) for name in names_in(self.output)]
        for number, step in enumerate(self.steps):
            # Some file systems take two such ids for the same name.
            if step.id.casefold() in map(str.casefold, ids[:number]):
                yield ("steps", number, "id"), _("Two steps have the id %s.") % step.id
            for unknown in (needed for needed in step.depends_on if needed not in ids):
                yield ("steps", number, "depends_on"), _("There is no step %s.") % unknown
            for name in quoted_in(step.tool, step.arguments) if isinstance(step, ToolStep) else ():
                message = _("{{ %s }} becomes a variable here. Put it outside the quotes.")
                yield ("steps", number, "arguments"), message % name[:100]
            used += [(("steps", number, key), name) for key, name in step.placeholders]
        for place, name in used:
            if place[-1] not in TEMPLATED:
                yield place, _("A placeholder cannot stand here.")
            elif name not in known:
                yield place, _("{{ %s }} names no input and no step.") % name[:100]
        try:
            TopologicalSorter({step.id: step.needs for step in self.steps}).prepare()
        except CycleError as error:
            message = _("These steps wait for each other: %s.") % " → ".join(cycle := error.args[1])
            yield ("steps", ids.index(cycle[0])), message

    def purpose(self, inputs: Mapping[str, str]) -> str:
        return put(self.description.strip(), "\n".join(map(": ".join, inputs.items())))

    def settle(self, given: Mapping[str, str]) -> dict[str, str]:
        """A value for every input."""
        if unknown := ", ".join(name for name in given if name not in self.inputs):
            raise Refusal("invalid_request", _("The pipeline has no such input: %s.") % unknown)
        values = {name: given.get(name, each.default) for name, each in self.inputs.items()}
        if missing := ", ".join(name for name, value in values.items() if value is None):
            raise Refusal("invalid_request", _("Give a value for the input: %s.") % missing)
        return {name: value or "" for name, value in values.items()}
