"""OpenAI's chat completions, as far as they apply to an agent.

What an agent cannot honour is refused. Fields that are not here are hints, such as `user`.
"""

from typing import Annotated, Literal

from pydantic import Field, JsonValue, StrictBool, StrictInt

from chat.llm.messages import Call
from chat.protocol import Shape

FinishReason = Literal["stop", "length", "tool_calls"]
Stop = Annotated[str, Field(max_length=1000)]
Penalty = Annotated[float, Field(ge=-2, le=2)]


class ImageUrl(Shape):
    url: str


class ContentPart(Shape):
    """An image must be a base64 `data:` URL."""

    type: Literal["text", "refusal", "image_url"]
    text: str = ""
    refusal: str = ""
    image_url: ImageUrl | str | None = None


class FunctionCall(Shape):
    name: str
    arguments: str = ""


class ClientCall(Shape):
    id: str = Field(min_length=1, max_length=200)
    type: Literal["function"] = "function"
    function: FunctionCall

    def as_call(self) -> Call:
        return Call(id=self.id, name=self.function.name, arguments=self.function.arguments)


class ChatMessage(Shape):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[ContentPart] | None = None
    tool_calls: list[ClientCall] | None = None
    tool_call_id: str | None = None


class Function(Shape):
    name: str = Field(pattern="^[A-Za-z0-9_-]{1,64}$")
    description: str | None = None
    parameters: dict[str, JsonValue] | None = None


class ClientTool(Shape):
    type: Literal["function"] = "function"
    function: Function


class StreamOptions(Shape):
    include_usage: StrictBool | None = None


class NamedSchema(Shape):
    wanted: dict[str, JsonValue] | None = Field(default=None, alias="schema")


class ResponseFormat(Shape):
    type: Literal["text", "json_object", "json_schema"] = "text"
    json_schema: NamedSchema | None = None


class CompletionRequest(Shape):
    """`model` is an id from `/v1/models`, and may end in `:` and the id of the model to run on."""

    model: str = Field(max_length=300, examples=["agentkit/react"])
    messages: list[ChatMessage] = Field(min_length=1, max_length=10_000)
    stream: StrictBool | None = None
    stream_options: StreamOptions | None = None
    max_tokens: StrictInt | None = None
    max_completion_tokens: StrictInt | None = None
    response_format: ResponseFormat | None = None
    n: StrictInt | None = Field(default=None, ge=1, le=1)
    temperature: float | None = Field(default=None, ge=0, le=2)
    top_p: float | None = Field(default=None, ge=0, le=1)
    presence_penalty: Penalty | None = None
    frequency_penalty: Penalty | None = None
    seed: StrictInt | None = Field(default=None, ge=-(2**63), lt=2**63)
    stop: Stop | Annotated[list[Stop], Field(max_length=16)] | None = None
    tools: list[ClientTool] | None = Field(default=None, max_length=128)
    tool_choice: Literal["auto", "none", "required"] | ClientTool | None = None
    parallel_tool_calls: StrictBool | None = None
    # These are refused unless they are empty.
    logprobs: StrictBool | None = None
    logit_bias: dict[str, JsonValue] | None = None
    functions: list[JsonValue] | None = None
    audio: dict[str, JsonValue] | None = None

    @property
    def stops(self) -> list[str]:
        return list(filter(None, [self.stop] if isinstance(self.stop, str) else self.stop or ()))


class CachedTokens(Shape):
    cached_tokens: int


class CompletionUsage(Shape):
    """Of every model call in the run."""

    prompt_tokens: int
    completion_tokens: int
    total_tokens: int
    prompt_tokens_details: CachedTokens


class AssistantMessage(Shape):
    role: Literal["assistant"] = "assistant"
    content: str | None
    tool_calls: list[ClientCall] | None = None
    refusal: None = None


class CompletionChoice(Shape):
    index: int = 0
    message: AssistantMessage
    finish_reason: FinishReason
    logprobs: None = None


class Completion(Shape):
    """`id` is `chatcmpl-` and the id of the run."""

    id: str
    object: Literal["chat.completion"] = "chat.completion"
    created: int
    model: str
    choices: list[CompletionChoice]
    usage: CompletionUsage


class ServedModel(Shape):
    id: str
    object: Literal["model"] = "model"
    created: int = 0
    owned_by: str = "agentkit"
    name: str


class ServedModels(Shape):
    object: Literal["list"] = "list"
    data: list[ServedModel]
