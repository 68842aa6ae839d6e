"""One turn of the model: fit the context, stream the reply, and record it."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace

from chat.durable import Scope
from chat.engine.agent import Agent
from chat.engine.calls import announcement, places
from chat.engine.context import Context
from chat.engine.prompts import prompt
from chat.llm.errors import ModelError
from chat.llm.messages import Message, Reply
from chat.llm.request import Request
from chat.protocol import Payload, Progress

# Cutting well below the limit keeps the next requests' start the same, for the prompt cache.
AFTER_FITTING = 0.8


async def take_turn(
    agent: Agent, scope: Scope, context: Context, may_call: bool
) -> AsyncGenerator[Payload | Reply, None]:
    """The turn's events, then its reply. A turn that was taken before gives the reply alone."""
    if (reply := scope.recall(Reply)) is None:
        may_call = may_call and agent.tool_choice != "none"
        async with aclosing(stream_fitted(agent, scope.path, context, may_call)) as pieces:
            async for piece in pieces:
                if isinstance(piece, Reply):
                    reply = piece if may_call else piece.model_copy(update={"calls": []})
                else:
                    scope.emit(piece)
                    yield piece
        assert reply is not None
        calls = [(place.path, announcement(call)) for place, call in places(scope, reply.calls)]
        await scope.record(reply, calls)
        for _, call in calls:
            yield call
    yield reply


async def stream_fitted(
    agent: Agent, path: str, context: Context, may_call: bool
) -> AsyncGenerator[Payload | Reply, None]:
    preamble, gateway = agent.preamble(context.messages), agent.gateway
    if context.has_images and not gateway.sees(agent.model) and context.hide_images():
        yield no_vision(agent)
    room = gateway.answering(agent.model).prompt_room - preamble.tokens
    if context.tokens > room and (compress := context.shrink(int(room * AFTER_FITTING))):
        yield compress
    # Forced at every turn, the model could never answer.
    has_worked = context.work and not agent.relay.tools
    choice = "none" if not may_call else "auto" if has_worked else agent.tool_choice
    while True:
        messages = insisting(context.messages, choice)
        request = Request(preamble, messages, choice, agent.schema, agent.sampling)
        try:
            async with aclosing(gateway.stream(path, agent.model, request)) as pieces:
                async for piece in pieces:
                    yield piece
            return
        except ModelError as error:
            if error.code == "no_vision" and context.hide_images():
                yield no_vision(agent)
                continue
            # The model's real context is smaller than it is said to be.
            overflow = error.code == "context_overflow"
            if not (overflow and (compress := context.shrink(context.tokens // 2))):
                raise
            yield compress


def no_vision(agent: Agent) -> Progress:
    return Progress(code="no_vision", detail=agent.gateway.answering(agent.model).id)


def insisting(messages: list[Message], choice: str) -> list[Message]:
    """A forced call is also asked for in words, since some servers ignore `tool_choice`."""
    if choice not in ("auto", "none"):
        last, tool = messages[-1], "a tool" if choice == "required" else choice
        messages[-1] = replace(last, content=prompt("must_call", content=last.content, tool=tool))
    return messages
