"""A request to a model, and the dialects in which providers want it written."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from pydantic import JsonValue
from pydantic_core import from_json, to_json

from chat.llm.errors import ModelError
from chat.llm.messages import Message, estimate_tokens
from chat.llm.model import USUAL_OUTPUT

# Parameters such as `temperature`, with their values.
Sampling = tuple[tuple[str, int | float], ...]


@dataclass(frozen=True)
class Preamble:
    """The start of a request. It is the same at every step, so that prompt caches hit."""

    system: Message
    # The tools as a JSON array, and the system text that describes them in words instead.
    tools: bytes = b""
    system_with_tools: Message | None = None

    @cached_property
    def tokens(self) -> int:
        in_words = self.system_with_tools.tokens if self.system_with_tools else 0
        return max(self.system.tokens + estimate_tokens(self.tools), in_words)

    @cached_property
    def functions(self) -> list[dict[str, JsonValue]]:
        return [tool["function"] for tool in from_json(self.tools or b"[]")]

    @cached_property
    def flat_tools(self) -> bytes:
        """For the Responses API, whose strict default would make every parameter required."""
        return to_json([{"type": "function", **each, "strict": False} for each in self.functions])


@dataclass(frozen=True)
class Request:
    preamble: Preamble
    messages: Sequence[Message]
    # `auto`, `none`, `required` or a tool's name.
    tool_choice: str = "auto"
    schema: dict[str, JsonValue] | None = None
    sampling: Sampling = ()

    @cached_property
    def tokens(self) -> int:
        # Some providers put the schema into the prompt, and charge for it.
        schema = estimate_tokens(to_json(self.schema)) if self.schema else 0
        return self.preamble.tokens + schema + sum(message.tokens for message in self.messages)

    @property
    def has_images(self) -> bool:
        return any(message.images for message in self.messages)


@dataclass(frozen=True)
class Dialect:
    output_limit_field: str | None
    native_tools: bool
    vision: bool = True
    json_format: Literal["json_schema", "json_object"] | None = "json_schema"
    asks_for_usage: bool = True
    reasoning_off: bool = False
    tool_choice: bool = True
    forces_calls: bool = True
    longest_reply: int | None = None
    # Whether it is the Responses API. False once the provider is known to lack that.
    responses: bool | None = None
    asks_for_summary: bool = True
    asks_for_reasoning: bool = True
    returns_reasoning: bool = True
    # With their values, since a model may take a temperature of 1 and no other.
    refused_sampling: Sampling = ()

    def encode(self, model_id: str, request: Request, output_limit: int | None) -> bytes:
        preamble = request.preamble
        native = self.native_tools and bool(preamble.tools)
        options: dict[str, JsonValue] = {"model": model_id, "stream": True}
        options.update(each for each in request.sampling if each not in self.refused_sampling)
        if output_limit and self.output_limit_field:
            field = "max_output_tokens" if self.responses else self.output_limit_field
            options[field] = min(output_limit, self.longest_reply or output_limit)
        if native and request.tool_choice != "auto" and (choice := self.choice(request)):
            options["tool_choice"] = choice
        if native:
            messages = [preamble.system.native, *self.written(request.messages)]
        else:
            system = preamble.system_with_tools or preamble.system
            messages = [system.native, *self.written_plain(request.messages)]
        if self.responses:
            options |= self.for_responses(request)
            key, tools = b"input", preamble.flat_tools
        else:
            options |= self.for_completions(request, native)
            key, tools = b"messages", preamble.tools
        tools = b',"tools":' + tools if native else b""
        return b'%b%b,"%b":[%b]}' % (to_json(options)[:-1], tools, key, b",".join(messages))

    def written(self, messages: Sequence[Message]) -> list[bytes]:
        if not self.responses:
            return [each.native for each in messages]
        if self.returns_reasoning:
            return [each.items for each in messages]
        return [each.without_reasoning.items for each in messages]

    def written_plain(self, messages: Sequence[Message]) -> list[bytes]:
        return [each.items if each.images and self.responses else each.plain for each in messages]

    def choice(self, request: Request) -> JsonValue:
        if (wanted := request.tool_choice) == "none":
            return wanted if self.tool_choice else None
        if not (self.tool_choice and self.forces_calls):
            return None
        if wanted == "required":
            return wanted
        if not any(tool["name"] == wanted for tool in request.preamble.functions):
            return None
        name: dict[str, JsonValue] = {"name": wanted}
        return {"type": "function", **(name if self.responses else {"function": name})}

    def for_completions(self, request: Request, native: bool) -> dict[str, JsonValue]:
        options: dict[str, JsonValue] = {}
        if self.asks_for_usage:
            options["stream_options"] = {"include_usage": True}
        if native and self.reasoning_off:
            options["reasoning_effort"] = "none"
        if request.schema and self.json_format == "json_schema":
            schema: JsonValue = {"name": "reply", "schema": request.schema}
            options["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif request.schema and self.json_format:
            options["response_format"] = {"type": self.json_format}
        return options

    def for_responses(self, request: Request) -> dict[str, JsonValue]:
        # Otherwise the provider keeps every request for a month.
        options: dict[str, JsonValue] = {"store": False}
        if self.asks_for_reasoning:
            options["include"] = ["reasoning.encrypted_content"]
        if self.asks_for_summary:
            options["reasoning"] = {"summary": "auto"}
        if request.schema and self.json_format == "json_schema":
            schema: dict[str, JsonValue] = {"name": "reply", "schema": request.schema}
            options["text"] = {"format": {"type": "json_schema", "strict": False, **schema}}
        elif request.schema and self.json_format:
            options["text"] = {"format": {"type": self.json_format}}
        return options

    def without(self, refused: ModelError, request: Request) -> Dialect:
        """The dialect that leaves out what the provider refused; this one if nothing fits."""
        if self.responses and refused.code == "model_not_found":
            return replace(self, responses=False)
        sent = (each for each in request.sampling if each not in self.refused_sampling)
        named = [each for each in sent if each[0] in refused.detail.lower()]
        if named and refused.code == "provider_refused":
            return replace(self, refused_sampling=(*self.refused_sampling[-20:], named[0]))
        match refused.complaint:
            case "images" if request.has_images:
                return replace(self, vision=False)
            case "endpoint" | "reasoning_effort" if self.responses is None:
                return replace(self, responses=True)
            case "include":
                return replace(self, asks_for_reasoning=False)
            case "summary":
                return replace(self, asks_for_summary=False)
            case "history" if self.responses and self.returns_reasoning:
                return replace(self, returns_reasoning=False)
            case "output_limit" if (shorter := (self.longest_reply or USUAL_OUTPUT) // 2) >= 1024:
                return replace(self, longest_reply=shorter)
            case "max_tokens" if self.output_limit_field == "max_tokens":
                return replace(self, output_limit_field="max_completion_tokens")
            case "max_tokens" | "max_completion_tokens":
                return replace(self, output_limit_field=None)
            case "stream_options":
                return replace(self, asks_for_usage=False)
            case "response_format":
                simpler = self.json_format == "json_schema"
                return replace(self, json_format="json_object" if simpler else None)
            case "reasoning_effort" if not self.reasoning_off:
                return replace(self, reasoning_off=True)
            case "tool_choice" if request.tool_choice != "none":
                return replace(self, forces_calls=False)
            case "tool_choice":
                return replace(self, tool_choice=False)
            case "reasoning_effort" | "tools" | "history":
                return replace(self, native_tools=False)
        return self
