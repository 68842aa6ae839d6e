"""What an agent had read when it wrote a cell. Every such cell stores these, so they are short."""

from collections.abc import Iterable
from typing import Literal

from django.utils.translation import gettext as _
from pydantic import JsonValue
from pydantic_core import to_json

from chat.models import Event
from chat.protocol import Payload, ToolCall, ToolResult
from chat.tools.registry import TOOLS

MOST, LONGEST = 8, 200


def source(kind: Literal["record", "tool", "message"], text: str) -> JsonValue:
    return {"kind": kind, "text": text if len(text) <= LONGEST else f"{text[: LONGEST - 1]}…"}


def sources_in(events: Iterable[tuple[str, Payload]]) -> list[JsonValue]:
    """The last calls of reading tools that succeeded. `events` come with their paths."""
    readers = {tool.name for tool in TOOLS if tool.effect == "read"}
    calls, texts = dict[str, ToolCall](), list[str]()
    for path, event in events:
        if isinstance(event, ToolCall) and event.name in readers:
            calls[path] = event
        elif isinstance(event, ToolResult) and event.ok and (call := calls.get(path)):
            texts.append(f"{call.name} {to_json(call.arguments).decode()}")
    return [source("tool", text) for text in dict.fromkeys(texts)][-MOST:]


def sources_of_run(run_id: str) -> list[JsonValue]:
    """Everyone who can read the table sees these, so the conversation is not quoted."""
    shapes: dict[str, type[Payload]] = {ToolCall.type: ToolCall, ToolResult.type: ToolResult}
    events = Event.objects.filter(run_id=run_id, type__in=shapes).order_by("seq")
    rows = events.values_list("path", "type", "data")
    read = sources_in((path, shapes[kind].model_validate_json(data)) for path, kind, data in rows)
    return [source("message", _("A conversation")), *read]
