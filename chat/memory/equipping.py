"""Tells an agent its user's instructions and newest memories."""

from dataclasses import replace
from itertools import accumulate

from chat.durable import Scope
from chat.engine.agent import Agent
from chat.engine.quoting import put, tagged
from chat.llm.messages import estimate_tokens
from chat.memory import keeping
from chat.memory.prompts import memory_prompt
from chat.models import Run
from chat.protocol import Shape
from chat.runs import store
from chat.runs.exposure import expose
from chat.tools.exposure import always
from chat.tools.tool import Tool

# The other modes give their agents roles of their own.
MODES = ("chat", "react", "plan", "rewoo", "assistant")
MOST_TOKENS, MOST_SHOWN = 1000, 50

RECALL = Tool("chat.memory.tools.recall", "read", reads=("private",))
CORE_RECALL = replace(RECALL, core=True)
MEMORY_TOOLS = [
    Tool("chat.memory.tools.remember", "idempotent", True, core=True, wary=always),
    RECALL,
    Tool("chat.memory.tools.forget", "delete", True),
]


class Known(Shape):
    instructions: str = ""
    memories: list[str] = []
    older: int = 0


def look_up(owner_id: int, tokens: int) -> Known:
    mine = keeping.memories_of(owner_id)
    newest = list(mine.values_list("text", flat=True)[:MOST_SHOWN])
    sizes = accumulate(estimate_tokens(text.encode()) for text in newest)
    shown = newest[: sum(size <= tokens for size in sizes)]
    older = mine.count() - len(shown)
    return Known(instructions=keeping.instructions_of(owner_id), memories=shown, older=older)


async def equip(run: Run, scope: Scope, agent: Agent) -> Agent:
    step = scope / "memory"
    if run.mode not in MODES or not (step.finished or run.owner_id in await keeping.owners.get()):
        return agent
    tokens = min(MOST_TOKENS, agent.model.prompt_room // 10)
    known = await step.step(Known, lambda: store.insist(look_up, run.owner_id, tokens))
    if known.instructions or known.memories:
        await expose(scope, "private")
    parts = [agent.role]
    if known.instructions:
        text = tagged("instructions", known.instructions)
        parts.append(memory_prompt("instructions", instructions=text))
    if known.memories:
        text = tagged("memories", "\n".join(f"- {each}" for each in known.memories))
        parts.append(memory_prompt("memories", memories=text))
    if known.older:
        parts.append(memory_prompt("more", count=known.older))
        agent = replace(agent, tools=tuple(CORE_RECALL if t is RECALL else t for t in agent.tools))
    return replace(agent, role=put(*parts))
