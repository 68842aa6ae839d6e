"""A tool is a typed function whose docstring tells the model when to use it."""

from __future__ import annotations

import asyncio
import inspect
import logging
import pkgutil
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple, cast

from pydantic import BaseModel, ConfigDict, JsonValue, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import to_json

if TYPE_CHECKING:
    from chat.durable import Scope
    from chat.engine.agent import Agent
    from chat.llm.messages import Call
    from chat.llm.model import Model
    from chat.protocol import Reading, Source
    from chat.tools.exposure import Exposure
    from chat.tools.workspace import Workspace

log = logging.getLogger(__name__)

Effect = Literal["read", "idempotent", "write", "delete", "schema-change", "deploy"]


class Output(NamedTuple):
    """`text` is for the model. The user is also shown these files of the workspace, and sources."""

    text: str
    files: Sequence[str] = ()
    sources: Sequence[Source] = ()
    # What this result exposes the model to, besides what its tool always does.
    reads: Sequence[Reading] = ()
    # False for a failure that has more to show than a `ToolError` can.
    ok: bool = True


Function = Callable[..., str | Output | Awaitable[str | Output]]


class ToolError(Exception):
    """A failure in words that the model can act on."""


class Principal(NamedTuple):
    """The run that an agent works in, and the user whose rights it has."""

    run_id: str
    user_id: int


class Use(NamedTuple):
    """One call of a tool. Steps of the tool's own go under `scope`."""

    principal: Principal
    scope: Scope
    model: Model
    call: Call
    agent: Agent


def faults_of(error: ValidationError) -> str:
    return "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])


class Untitled(GenerateJsonSchema):
    """Titles repeat the names, and are paid for in every request."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False


@dataclass(frozen=True)
class Tool:
    """Parameters named `workspace` and `use` are filled in.

    `source` is the function, or its dotted path if it is to be imported on first use.
    `confined`: it changes nothing outside the workspace, or only what the user can undo.
    `journaled`: its writes commit with steps of its own, so a rerun does not repeat them.
    `cue`: it can always be called, but is described only once a message holds this text.
    `core`: it is described in every request. Others are found with `tool_search`.
    `reads`: what its results expose the model to.
    `wary`: whether these arguments need approval once the exposure is risky.
    `vouches`: it searches the web. The sources of its results may be fetched, and since its
    arguments go to a third party, it is `wary` as soon as there is private data.
    """

    source: Function | str
    effect: Effect
    confined: bool = False
    seconds: float = 120
    journaled: bool = False
    cue: str = ""
    _: KW_ONLY
    core: bool = False
    reads: tuple[Reading, ...] = ()
    wary: Callable[[dict[str, object], Exposure], Awaitable[bool]] | None = None
    vouches: bool = False

    @cached_property
    def function(self) -> Function:
        source = self.source
        return cast(Function, pkgutil.resolve_name(source)) if isinstance(source, str) else source

    @cached_property
    def name(self) -> str:
        source = self.source
        return source.rpartition(".")[2] if isinstance(source, str) else source.__name__

    @property
    def repeatable(self) -> bool:
        return self.journaled or self.effect in ("read", "idempotent")

    @cached_property
    def signature(self) -> inspect.Signature:
        return inspect.signature(self.function, eval_str=True)

    @cached_property
    def arguments(self) -> type[BaseModel]:
        fields = {
            name: (each.annotation, ... if each.default is each.empty else each.default)
            for name, each in self.signature.parameters.items()
            if name not in ("workspace", "use")
        }
        config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
        return create_model(self.name, __config__=config, **fields)  # type: ignore[call-overload,no-any-return]

    @cached_property
    def description(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    @cached_property
    def parameters(self) -> dict[str, JsonValue]:
        parameters = self.arguments.model_json_schema(schema_generator=Untitled)
        del parameters["title"], parameters["additionalProperties"]
        return parameters

    @property
    def spec(self) -> dict[str, JsonValue]:
        return {"name": self.name, "description": self.description, "parameters": self.parameters}

    @cached_property
    def encoded(self) -> bytes:
        return to_json(self.spec)

    def check(self, arguments: dict[str, JsonValue]) -> dict[str, object]:
        try:
            return dict(self.arguments.model_validate(arguments))
        except ValidationError as error:
            raise ToolError(f"Wrong arguments for {self.name}. {faults_of(error)}") from None

    async def run(
        self, arguments: dict[str, object], workspace: Workspace, use: Use | None = None
    ) -> Output:
        if "workspace" in self.signature.parameters:
            arguments = {**arguments, "workspace": workspace}
        if "use" in self.signature.parameters:
            if use is None:
                raise ToolError(f"{self.name} works only in a user's run.")
            arguments = {**arguments, "use": use}
        try:
            # Giving up on a write that may yet commit would invite the model to send it again.
            async with asyncio.timeout(None if self.journaled else self.seconds):
                if inspect.iscoroutinefunction(self.function):
                    result = await self.function(**arguments)
                else:
                    result = await asyncio.to_thread(self.function, **arguments)
            return result if isinstance(result, Output) else Output(str(result))
        except ToolError:
            raise
        except TimeoutError:
            late = f"{self.name} did not finish in {self.seconds:g} seconds."
            raise ToolError(
                late if self.repeatable else f"{late} It may still take effect."
            ) from None
        except OSError as error:
            # Its text would name paths on the server.
            raise ToolError(f"{error.strerror or type(error).__name__}.") from None
        except Exception as error:
            log.exception("Tool %s failed", self.name)
            raise ToolError(f"{self.name} failed with {type(error).__name__}: {error}") from None


@dataclass(frozen=True, kw_only=True)
class DescribedTool(Tool):
    """A tool whose schema is data. Its function takes the unchecked `arguments` as one dict."""

    title: str
    summary: str
    schema: dict[str, JsonValue]

    @cached_property
    def name(self) -> str:
        return self.title

    @cached_property
    def description(self) -> str:
        return self.summary

    @cached_property
    def parameters(self) -> dict[str, JsonValue]:
        return self.schema

    def check(self, arguments: dict[str, JsonValue]) -> dict[str, object]:
        return {"arguments": arguments}


def tool(
    effect: Effect,
    confined: bool = False,
    seconds: float = Tool.seconds,
    *,
    core: bool = False,
    reads: tuple[Reading, ...] = (),
) -> Callable[[Function], Tool]:
    return lambda function: Tool(function, effect, confined, seconds, core=core, reads=reads)
