"""Runs the tool calls of one turn. Whatever goes wrong becomes a result for the model to read."""

import asyncio
import itertools
import time
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace

from chat import watching
from chat.durable import Scope, parallel
from chat.engine.agent import Agent
from chat.llm.messages import Call
from chat.protocol import ApprovalReason, Progress, ToolCall, ToolResult
from chat.protocol.team import PhaseViolation
from chat.tools.awaited import awaited_for
from chat.tools.policy import needs_approval
from chat.tools.tool import Output, Tool, ToolError, Use

# A page of `read_file` ends in a note, and must not itself be set aside.
PAGE_NOTE = 1200
NAMED = 20
# A read this quick shares the next commit. A crash before that has it read again.
QUICK_SECONDS = 0.02


def places(turn: Scope, calls: Sequence[Call]) -> list[tuple[Scope, Call]]:
    return [(turn / f"tool-{number}", call) for number, call in enumerate(calls, 1)]


def announcement(call: Call) -> ToolCall:
    arguments = call.arguments if call.parsed is None else call.parsed
    return ToolCall(call_id=call.id, name=call.name, arguments=arguments)


async def run_calls(agent: Agent, turn: Scope, calls: Sequence[Call]) -> AsyncIterator[ToolResult]:
    """Results in the order of the calls. Neighbours that only read run together."""
    readers = {tool.name for tool in agent.tools if tool.effect == "read"}
    # Read again after a later call has changed it, a thing would no longer be what it was.
    only_reads = all(call.name in readers for call in calls)
    for reads, group in itertools.groupby(
        places(turn, calls), lambda each: each[1].name in readers
    ):
        for batch in [list(group)] if reads else [[each] for each in group]:
            for result in await parallel([run_call(agent, *each, only_reads) for each in batch]):
                yield result


async def run_call(agent: Agent, scope: Scope, call: Call, may_jot: bool = False) -> ToolResult:
    if result := scope.recall(ToolResult):
        return result
    started, reads, vouches = None, [], False
    try:
        tool, arguments = understand(agent, call)
        if agent.may_call and not await agent.may_call(tool.name):
            raise ToolError(f"An admin has withdrawn {tool.name}. Go on without it.")
        await keep_to_phase(agent, scope, tool, call)
        await permit(agent, scope, tool, call, arguments)
        started, reads = time.monotonic(), list(tool.reads)
        model = agent.gateway.answering(agent.model)
        use = agent.principal and Use(agent.principal, scope, model, call, agent)
        output = await tool.run(arguments, agent.workspace, use)
        vouches = tool.vouches
    except ToolError as error:
        output = Output(f"Error: {error}", ok=False)
    seconds = time.monotonic() - started if started else 0
    if started:
        watching.tool_called(call.name, seconds, output.ok)
    if len(content := output.text) > agent.workspace.page_size + PAGE_NOTE:
        content = await asyncio.to_thread(agent.workspace.set_aside, content)
    result = ToolResult(
        call_id=call.id,
        ok=output.ok,
        content=content,
        files=list(output.files),
        sources=list(output.sources),
        reads=[*reads, *output.reads],
        vouches=vouches,
    )
    if started and may_jot and seconds < QUICK_SECONDS:
        scope.jot(result, seconds)
    else:
        await scope.record(result, [(scope.path, result)], seconds)
    return result


def understand(agent: Agent, call: Call) -> tuple[Tool, dict[str, object]]:
    tool = next((tool for tool in agent.tools if tool.name == call.name), None)
    if call.parsed is None:
        raise ToolError(
            "The arguments are not a valid JSON object. Try again, shorter if they were long."
        )
    if tool is None and (missing := awaited_for(agent.tools, call.name)):
        raise ToolError(missing.description)
    if tool is None:
        offered = names_of(agent.tools, *[agent.hand_in.name] if agent.hand_in else []) or "none"
        raise ToolError(f"There is no tool named {call.name!r}. The tools are: {offered}.")
    return tool, tool.check(call.parsed)


def names_of(tools: Sequence[Tool], *others: str) -> str:
    """Of a great many, the core ones, which include `tool_search`."""
    return ", ".join([*(t.name for t in tools if t.core or len(tools) <= NAMED), *others])


async def keep_to_phase(agent: Agent, scope: Scope, tool: Tool, call: Call) -> None:
    if (policy := agent.policy) and tool.effect not in policy.effects:
        fitting = [each for each in agent.tools if each.effect in policy.effects]
        allowed = [each.name for each in fitting]
        event = PhaseViolation(call_id=call.id, name=call.name, phase=policy.phase, allowed=allowed)
        await scope.announce("violation", event)
        raise ToolError(
            f"phase_violation: {call.name} is not allowed while {policy.phase}, and did not run. "
            f"Go on without it for now, with: {names_of(fitting) or 'no tools'}."
        )


async def may_be_misled(
    agent: Agent, scope: Scope, tool: Tool, arguments: dict[str, object]
) -> bool:
    """Once so, always so, whatever the user has written since."""
    if not (tool.wary and agent.exposure and agent.autonomy == "assisted"):
        return False
    if not (mark := scope / "wary").finished:
        logged = await agent.exposure()
        only_memory = logged.only_memory and "private" not in agent.shown
        exposure = replace(logged, readings=logged.readings | agent.shown, only_memory=only_memory)
        at_stake = "private" in exposure.readings if tool.vouches else exposure.risky
        if not (at_stake and await tool.wary(arguments, exposure)):
            return False
        await mark.record(events=[(scope.path, Progress(code="wary"))])
    return True


async def permit(
    agent: Agent, scope: Scope, tool: Tool, call: Call, arguments: dict[str, object]
) -> None:
    """Returns when the tool may run, with that on record if running it twice could do harm."""

    async def ask(key: str, reason: ApprovalReason, refusal: str) -> None:
        if agent.unattended:
            raise ToolError(f"{refusal} Nobody is there to approve it.")
        answer = await scope.wait(key, reason, call.name, call.parsed)
        if not answer.approved:
            raise ToolError(f"{refusal} The user said no. {answer.note}".strip())

    if needs_approval(tool, agent.autonomy) or await may_be_misled(agent, scope, tool, arguments):
        way_out = " A query in the user's own words needs no approval." * (
            tool.vouches and agent.unattended and agent.autonomy == "assisted"
        )
        await ask("approval", "tool", f"The call was denied, and did not run.{way_out}")
    if not tool.repeatable:
        for run in itertools.count(1):
            if not (mark := scope / f"started-{run}").finished:
                return await mark.record()
            unknown = "A crash interrupted the call, which may have taken effect. It was not rerun."
            await ask(f"unknown-{run}", "outcome_unknown", unknown)
    return None
