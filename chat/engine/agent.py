from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

from pydantic import JsonValue

from chat.durable import Scope
from chat.engine.prompts import prompt
from chat.llm.gateway import Gateway
from chat.llm.messages import Message
from chat.llm.model import Model
from chat.llm.request import Preamble, Sampling
from chat.protocol import Autonomy, Reading
from chat.tools.exposure import Exposure
from chat.tools.finding import Offer
from chat.tools.policy import PhasePolicy
from chat.tools.tool import Principal, Tool
from chat.tools.workspace import Workspace

TEXT_FORMAT_RULE = "- Make one tool call at a time.\n"


class HandIn(NamedTuple):
    """Offered as a tool. Calling it ends the loop, and its arguments are the answer."""

    name: str
    encoded: bytes


class Relay(NamedTuple):
    """Tools that the caller runs itself. A call of one ends the loop, and the caller comes back
    with the same question and with `work`: the calls so far and their results."""

    tools: tuple[HandIn, ...] = ()
    work: tuple[Message, ...] = ()


@dataclass(frozen=True)
class Agent:
    """Who the loop is working as. An expert or a moderator is a copy with other fields."""

    gateway: Gateway
    model: Model
    role: str
    workspace: Workspace
    tools: tuple[Tool, ...] = ()
    autonomy: Autonomy = "assisted"
    # With nobody to ask, whatever needs approval is denied.
    unattended: bool = False
    max_steps: int = 25
    # Gives the owner's interventions after each turn, where they are for this agent.
    inbox: Callable[[Scope], Awaitable[list[str]]] | None = None
    policy: PhasePolicy | None = None
    schema: dict[str, JsonValue] | None = None
    principal: Principal | None = None
    hand_in: HandIn | None = None
    relay: Relay = field(default_factory=Relay)
    sampling: Sampling = ()
    # `auto`, `none`, or for the first turn alone `required` or a tool's name.
    tool_choice: str = "auto"
    # Looks up what the conversation has shown its models. `shown` adds what the role holds.
    exposure: Callable[[], Awaitable[Exposure]] | None = None
    shown: frozenset[Reading] = frozenset()
    # Goes before the question. It differs with each one, and so would spoil a cached role.
    material: tuple[str, ...] = ()
    # What its user may not have: these tools, and the autonomous mode.
    barred: frozenset[str] = frozenset()
    must_ask: bool = False
    # Asked at each call, since an admin may bar a tool while the run is under way.
    may_call: Callable[[str], Awaitable[bool]] | None = None

    def __post_init__(self) -> None:
        """Every copy passes here, so no mode can hand out what the user lacks."""
        if self.barred:
            kept = tuple(tool for tool in self.tools if tool.name not in self.barred)
            object.__setattr__(self, "tools", kept)
        if self.must_ask and self.autonomy == "autonomous":
            object.__setattr__(self, "autonomy", "assisted")

    @cached_property
    def offer(self) -> Offer:
        return Offer(self.tools)

    def preamble(self, messages: Sequence[Message]) -> Preamble:
        ending = (each.encoded for each in (self.hand_in, *self.relay.tools) if each)
        return preamble_for(self.role, (*self.offer.described(messages), *ending))

    def briefed(self, messages: Sequence[Message]) -> Sequence[Message]:
        if not self.material:
            return messages
        content = "\n\n".join([*self.material, messages[-1].content])
        return [*messages[:-1], replace(messages[-1], content=content)]

    def terse(self, tokens: int) -> Self:
        """Holds back only a model on this machine, which may never stop by itself.

        A hosted one counts its thinking in the limit.
        """
        if self.model.max_output or not self.model.preset.slow:
            return self
        return replace(self, model=replace(self.model, max_output=tokens))


# Keyed by the tools' text, since a tool that was made for one run holds on to that run.
@lru_cache(maxsize=256)
def preamble_for(role: str, tools: tuple[bytes, ...]) -> Preamble:
    if not tools:
        return Preamble(Message("system", role))
    rules = prompt("tool_rules")
    in_words = prompt(
        "text_format",
        system=prompt("tools", role=role, rules=rules),
        tools=b"\n".join(tools).decode(),
    )
    return Preamble(
        Message("system", prompt("tools", role=role, rules=rules.replace(TEXT_FORMAT_RULE, ""))),
        b"[%b]" % b",".join(b'{"type":"function","function":%b}' % tool for tool in tools),
        Message("system", in_words),
    )
