"""The ReAct loop. Chats, experts and moderators all run on it."""

import itertools
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import Literal

from chat.durable import Scope
from chat.engine.agent import Agent
from chat.engine.calls import run_calls
from chat.engine.context import Context
from chat.engine.prompts import prompt
from chat.engine.repeats import Repeats
from chat.engine.turn import take_turn
from chat.llm.messages import Message, Reply
from chat.llm.usage import BudgetSpent
from chat.protocol import FinalAnswer, Payload, Progress
from chat.tools.awaited import with_arrivals


async def execute_stream(
    agent: Agent, scope: Scope, messages: Sequence[Message]
) -> AsyncGenerator[Payload, None]:
    """The agent's events, ending in its answer. A model that fails for good raises ModelError."""
    context, repeats = Context(agent.briefed(messages)), Repeats()
    context.add(*agent.relay.work)
    reply, nudged = Reply(), False
    ending: Literal["steps_exhausted", "loop_detected"] | None = None
    for step in itertools.count(1):
        turn = scope / f"model-{step}"
        try:
            async with aclosing(take_turn(agent, turn, context, may_call=not ending)) as events:
                async for event in events:
                    if isinstance(event, Reply):
                        reply = event
                    else:
                        yield event
        except BudgetSpent:
            yield FinalAnswer(text=reply.text, outcome="budget")
            return
        if ending:
            yield FinalAnswer(text=reply.text, outcome="timeout")
            return

        for call in reply.calls:
            if agent.hand_in and call.name == agent.hand_in.name:
                yield FinalAnswer(
                    text=call.arguments.strip() or "{}", outcome=reply.cut or "success"
                )
                return

        theirs = {each.name for each in agent.relay.tools}
        if relayed := [call.plain() for call in reply.calls if call.name in theirs]:
            yield FinalAnswer(text="".join([reply.text, *relayed]), outcome=reply.cut or "success")
            return

        if tools := await with_arrivals(agent.tools, [call.name for call in reply.calls]):
            agent = replace(agent, tools=tools)
        results = []
        async for result in run_calls(agent, turn, reply.calls):
            results.append(result)
            yield result
        notes = await agent.inbox(turn / "heard") if agent.inbox else []
        if reply.calls or (notes and reply.text.strip()):
            context.add(*exchange(reply, [result.content for result in results]))
        elif reply.text.strip() or (reply.cut and not notes):
            yield FinalAnswer(text=reply.text, outcome=reply.cut or "success")
            return
        elif nudged and not notes:
            yield FinalAnswer(text="", outcome="empty_fallback")
            return
        elif not notes:
            nudged = True
            context.add(Message("user", prompt("empty_reply")))
        context.hear(notes)

        if reply.calls and repeats.stuck_after(reply.calls, results):
            ending = "loop_detected"
        elif reply.calls and step >= agent.max_steps:
            ending = "steps_exhausted"
        if ending:
            await turn.announce("ending", notice := Progress(code=ending))
            yield notice
            context.add(Message("user", prompt(ending)))


async def execute(agent: Agent, scope: Scope, messages: Sequence[Message]) -> FinalAnswer:
    """The same work, for a caller that wants only the answer. The log still gets every event."""
    answers = [
        event
        async for event in execute_stream(agent, scope, messages)
        if isinstance(event, FinalAnswer)
    ]
    return answers[0]


def exchange(reply: Reply, results: Sequence[str]) -> list[Message]:
    """A turn of the model, directly followed by the result of each of its calls."""
    answered = zip(reply.calls, results, strict=True)
    return [Message.of(reply), *(Message("tool", text, call=call) for call, text in answered)]
