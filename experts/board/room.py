"""What everybody in a meeting shares, and the two ways to ask one of them something."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from django.conf.locale import LANG_INFO
from pydantic import JsonValue

from chat.durable import Scope
from chat.engine.agent import Agent
from chat.engine.quoting import put, tagged
from chat.engine.react import execute
from chat.engine.structured import Wanted, ask_for
from chat.llm.errors import ModelError
from chat.llm.messages import Message
from chat.llm.usage import BudgetSpent
from chat.models import Run
from chat.planning.deadline import SLOW_MODEL_SECONDS, USUAL_SECONDS
from chat.protocol import FinalAnswer
from experts.board.minutes import Minutes
from experts.board.options import SINGLE, Options
from experts.board.prompts import board_prompt
from experts.board.quoting import untagged
from experts.roster.cast import Cast

TOOL_STEPS = 5
# A small model may repeat itself without end. One on this machine is sent a limit in tokens, and
# any other is cut off at many times the length that was asked for.
REPLY_TOKENS, LONGEST_REPLY = 400, 8000


class NoAnswer(Exception):
    """`cause` is `empty`, `unreadable`, `budget`, `deadline`, or the code of a model's error."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause


@dataclass(frozen=True)
class Room:
    """`who` is an expert's slug, `MODERATOR` or `SINGLE`. `earlier` is the conversation so far."""

    run: Run
    options: Options
    cast: Cast
    topic: str
    earlier: Sequence[Message]
    has_files: bool
    minutes: Minutes

    def prompt(self, task: str, *material: str, **values: object) -> str:
        notes = [tagged("owner_added", note) for note in self.minutes.notes]
        return put(tagged("topic", self.topic), *notes, *material, board_prompt(task, **values))

    def space(self, who: str) -> int:
        """The tokens that quotations may take in a prompt for `who`."""
        return self.cast.model(who).prompt_room // 2

    def agent(self, who: str) -> Agent:
        return agent_for(self.cast, self.run, who)

    def deadline(self, who: str) -> asyncio.Timeout:
        usual = SLOW_MODEL_SECONDS if self.cast.model(who).preset.slow else USUAL_SECONDS
        return asyncio.timeout(self.options.speech_seconds or usual)

    async def say(self, who: str, scope: Scope, prompt: str, tools: bool = False) -> FinalAnswer:
        try:
            agent = self.agent(who) if tools else replace(self.agent(who), tools=())
            async with self.deadline(who):
                answer = await execute(agent, scope, [*self.earlier, Message("user", prompt)])
        except TimeoutError:
            raise NoAnswer("deadline") from None
        except ModelError as error:
            raise NoAnswer(error.code) from None
        if not (text := untagged(answer.text)).strip():
            raise NoAnswer("budget" if answer.outcome == "budget" else "empty")
        return answer.model_copy(update={"text": text})

    async def fill_in(
        self,
        who: str,
        scope: Scope,
        prompt: str,
        shape: type[Wanted],
        schema: dict[str, JsonValue],
        accept: Callable[[Wanted], object] = lambda value: None,
    ) -> Wanted:
        """`schema` guides the model, and `shape` is more forgiving."""
        # Once there are speeches, they carry the context.
        earlier = () if self.minutes.spoken() else self.earlier
        try:
            agent = self.agent(who)
            async with self.deadline(who):
                value = await ask_for(
                    shape, agent, scope, prompt, schema=schema, accept=accept, earlier=earlier
                )
        except TimeoutError:
            raise NoAnswer("deadline") from None
        except ModelError as error:
            raise NoAnswer(error.code) from None
        except BudgetSpent:
            raise NoAnswer("budget") from None
        if value is None:
            raise NoAnswer("unreadable")
        return value


def agent_for(cast: Cast, run: Run, who: str) -> Agent:
    """With the tools that only read."""
    setting = {"date": run.created_at.date(), "language": LANG_INFO[run.language]["name"]}
    if expert := cast.experts.get(who):
        role = board_prompt("expert", name=expert.name, persona=expert.persona, **setting)
    else:
        role = board_prompt("moderator", **setting)
    if who == SINGLE:
        agent = cast.agent(who, cast.base.role)
    else:
        agent = cast.agent(who, role, REPLY_TOKENS)
        agent = replace(agent, model=replace(agent.model, longest_text=LONGEST_REPLY))
    readers = tuple(tool for tool in agent.tools if tool.effect == "read")
    return replace(agent, tools=readers, max_steps=min(agent.max_steps, TOOL_STEPS))
