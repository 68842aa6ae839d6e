"""After a call of the client's tools, the agent goes on from where the earlier request left it.

Without its own calls it would make them again, and some providers want their reasoning back.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from chat.compatible.transcript import Turn
from chat.durable import Scope
from chat.engine.agent import Agent
from chat.engine.context import latest
from chat.engine.react import exchange
from chat.engine.transcript import transcript
from chat.llm.messages import Message, Reply
from chat.models import Run, Step
from chat.models.conversations import workspace_folder
from chat.protocol import ToolResult
from chat.runs import store
from chat.web.numbering import carry_over

# Where a run keeps the calls of its own agent.
OWN_CALL = re.compile(r"model-\d+/tool-(\d+)")
CALL_ID = re.compile(r"call_([0-9a-f]{25})_\d+")
NOT_RUN = "Error: This call was not run. Make it again if it is still needed."

Steps = Mapping[str, str]


def call_id(run_id: str, position: int) -> str:
    """What the client is given in place of the provider's id. It leads back to the run."""
    return f"call_{run_id}_{position}"


def run_of(turn: Turn) -> str:
    found = CALL_ID.fullmatch(turn.calls[0][0].id)
    return found[1] if found else ""


async def resumed(run: Run, scope: Scope, agent: Agent, work: Sequence[Turn]) -> Agent:
    """With the earlier requests' turns, files and sources."""
    ids = list(filter(None, map(run_of, work)))
    journals = await store.insist(journals_of, run.owner_id, ids) if ids else {}
    messages = (each for turn in work for each in went_on(turn, journals.get(run_of(turn), {})))
    agent = replace(agent, relay=agent.relay._replace(work=tuple(messages)))
    if not journals:
        return agent
    results = (
        ToolResult.model_validate_json(result)
        for steps in journals.values()
        for path, result in steps.items()
        if OWN_CALL.fullmatch(path)
    )
    if sources := [source for result in results for source in result.sources]:
        await store.insist(carry_over, max(journals), run.pk)
        found = ToolResult(call_id="", ok=True, content="", sources=sources)
        await scope.announce("sources", found)
    return replace(agent, workspace=replace(agent.workspace, root=workspace_folder(min(journals))))


def journals_of(owner_id: int, run_ids: Sequence[str]) -> dict[str, dict[str, str]]:
    runs = Run.objects.filter(pk__in=run_ids, owner_id=owner_id, conversation=None)
    steps = Step.objects.filter(run__in=runs.exclude(finished_at=None), path__startswith="model-")
    journals: dict[str, dict[str, str]] = {}
    for run_id, path, result in steps.values_list("run_id", "path", "result"):
        journals.setdefault(run_id, {})[path] = result
    return journals


def went_on(turn: Turn, steps: Steps) -> list[Message]:
    """The earlier run's turns, the last of them answered by the client."""
    messages = transcript(steps)
    last = latest(messages, "assistant")
    if not (messages and (reply := messages[last].reply)):
        return called(turn)
    given = {call.id: result for call, result in turn.calls}
    ids = (call_id(run_of(turn), position) for position in range(1, len(reply.calls) + 1))
    return [*messages[:last], *exchange(reply, [given.get(each, NOT_RUN) for each in ids])]


def called(turn: Turn) -> list[Message]:
    """As the client tells it."""
    calls = [call.as_call() for call, _ in turn.calls]
    return exchange(Reply(text=turn.text, calls=calls), [result for _, result in turn.calls])
