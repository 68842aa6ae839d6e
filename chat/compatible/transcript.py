"""A client's messages as instructions, earlier turns and a question."""

import binascii
import hashlib
import mimetypes
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from django.utils.translation import gettext as _
from pydantic import JsonValue
from pydantic_core import to_json

from chat.compatible.prompts import compatible_prompt
from chat.compatible.schemas import (
    ChatMessage,
    ClientCall,
    ClientTool,
    CompletionRequest,
    ContentPart,
    Function,
)
from chat.engine.quoting import put, tagged
from chat.errors import Refusal
from chat.protocol import Shape
from chat.runs.history import IMAGES_KEPT

MOST_CHARACTERS = 2**21
INSTRUCTING = ("system", "developer")
SAMPLING = {"temperature", "top_p", "presence_penalty", "frequency_penalty", "seed"}
UNSUPPORTED = ("logprobs", "logit_bias", "functions", "audio")


class Picture(Shape):
    """`id` is that of an upload, and empty for an image too far back to be shown."""

    id: str
    name: str


class Turn(Shape):
    role: Literal["user", "assistant"]
    text: str
    pictures: list[Picture] = []
    # Whether the user wrote all of it.
    own: bool = False
    # Of the client's tools, each with its result.
    calls: list[tuple[ClientCall, str]] = []


class Transcript(Shape):
    """The last turn is the question. `work` is what the client's tools have done about it."""

    instructions: str
    turns: list[Turn]
    max_output: int | None
    wants_json: bool
    json_schema: dict[str, JsonValue] | None
    work: list[Turn] = []
    tools: list[Function] = []
    # `auto`, `required` or a tool's name.
    tool_choice: str = "auto"
    sampling: dict[str, int | float] = {}


@dataclass
class Album:
    """A client sends each image again with every message, so its bytes give it its id."""

    owner_id: int
    total: int
    seen: int = 0
    contents: dict[Picture, bytes] = field(default_factory=dict)

    def add(self, part: ContentPart) -> Picture:
        url = part.image_url or ""
        head, _comma, encoded = (url if isinstance(url, str) else url.url).partition(",")
        try:
            is_inline = head.startswith("data:image/") and head.endswith(";base64")
            content = binascii.a2b_base64(encoded) if is_inline else b""
        except ValueError:
            content = b""
        if not content:
            raise Refusal("invalid_request", _("Send each image as a base64 data: URL."))
        self.seen += 1
        suffix = mimetypes.guess_extension(head[5:].partition(";")[0]) or ""
        name = f"image-{self.seen}{suffix}"
        if self.total - self.seen >= IMAGES_KEPT:
            return Picture(id="", name=name)
        key = hashlib.sha256(b"%d %b" % (self.owner_id, content)).hexdigest()[:25]
        self.contents[picture := Picture(id=key, name=name)] = content
        return picture


def parts_of(message: ChatMessage) -> list[ContentPart]:
    content = message.content or []
    return [ContentPart(type="text", text=content)] if isinstance(content, str) else content


def images_of(message: ChatMessage) -> list[ContentPart]:
    """Providers take images from a user alone."""
    shown = message.role not in ("assistant", *INSTRUCTING)
    return [part for part in parts_of(message) if shown and part.type == "image_url"]


def words_of(message: ChatMessage) -> str:
    return put(*(part.text or part.refusal for part in parts_of(message)))


def text_of(message: ChatMessage) -> str:
    """A call of a tool that is no longer offered, or a result without its call, becomes text."""
    text = words_of(message)
    if message.role in ("tool", "function"):
        return tagged("client_result", text)
    calls = (tagged("client_call", to_json(each).decode()) for each in message.tool_calls or ())
    return put(text, *calls)


def turns_of(messages: list[ChatMessage], album: Album) -> Iterator[Turn]:
    """Some models want the roles to alternate."""
    said = (each for each in messages if text_of(each).strip() or images_of(each))
    for by_assistant, group in groupby(said, lambda each: each.role == "assistant"):
        run = list(group)
        yield Turn(
            role="assistant" if by_assistant else "user",
            text=put(*map(text_of, run)),
            pictures=[album.add(part) for each in run for part in images_of(each)],
            own=all(each.role == "user" for each in run),
        )


def turns_with_calls(messages: list[ChatMessage], album: Album) -> Iterator[Turn]:
    """A provider refuses a call that is not directly followed by its result."""
    plain, waiting = list[ChatMessage](), deque(messages)
    while waiting:
        if not ((message := waiting.popleft()).role == "assistant" and message.tool_calls):
            plain.append(message)
            continue
        yield from turns_of(plain, album)
        plain, results = [], dict[str | None, str]()
        while waiting and waiting[0].role == "tool":
            answer = waiting.popleft()
            results[answer.tool_call_id] = words_of(answer)
            if images := images_of(answer):
                plain.append(answer.model_copy(update={"content": images}))
        calls = [(each, results.get(each.id, "[No result.]")) for each in message.tool_calls]
        yield Turn(role="assistant", text=words_of(message), calls=calls)
    yield from turns_of(plain, album)


def tools_of(asked: CompletionRequest) -> tuple[list[Function], str]:
    """Those that the model may call, and the choice among them."""
    tools, choice = {t.function.name: t.function for t in asked.tools or ()}, asked.tool_choice
    if isinstance(choice, ClientTool):
        tools = {name: each for name, each in tools.items() if name == choice.function.name}
    elif choice != "required":
        return [] if choice == "none" else list(tools.values()), "auto"
    if not tools:
        raise Refusal("invalid_request", _("tool_choice asks for a tool that is not in tools."))
    return list(tools.values()), next(iter(tools)) if len(tools) == 1 else "required"


def transcribe(asked: CompletionRequest, owner_id: int) -> tuple[Transcript, dict[Picture, bytes]]:
    if unsupported := ", ".join(name for name in UNSUPPORTED if getattr(asked, name)):
        raise Refusal("invalid_request", _("An agent cannot honour %s.") % unsupported)
    spoken = [each for each in asked.messages if each.role not in INSTRUCTING]
    instructions = put(*(text_of(each) for each in asked.messages if each.role in INSTRUCTING))
    album = Album(owner_id, sum(len(images_of(each)) for each in spoken))
    tools, choice = tools_of(asked)
    turns, work = list((turns_with_calls if tools else turns_of)(spoken, album)), list[Turn]()
    while turns and turns[-1].calls:
        work.append(turns.pop())
    if not turns:
        raise Refusal("invalid_request", _("The message is empty."))
    if turns[-1].role == "assistant":
        turns.append(Turn(role="user", text=compatible_prompt("continue")))
    if sum(len(text_of(each)) for each in asked.messages) + len(to_json(tools)) > MOST_CHARACTERS:
        raise Refusal("too_large")
    form, most = asked.response_format, asked.max_completion_tokens or asked.max_tokens or 0
    transcript = Transcript(
        instructions=instructions,
        turns=turns,
        max_output=most if most > 0 else None,
        wants_json=bool(form and form.type != "text"),
        json_schema=form.json_schema.wanted if form and form.json_schema else None,
        work=work[::-1],
        tools=tools,
        tool_choice=choice,
        sampling=asked.model_dump(include=SAMPLING, exclude_none=True),
    )
    return transcript, album.contents
