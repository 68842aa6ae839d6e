"""Tools beyond the core ones cost a request nothing until the model has looked for them."""

import re
from collections.abc import Iterator, Sequence
from typing import Protocol, TypeVar

from pydantic_core import to_json

from chat.llm.messages import Message
from chat.relevance import best_first, scores
from chat.tools.tool import Tool, Use, tool

FOUND, SUMMARY, HINT = 8, 200, 300
CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
LISTED = re.compile(r"^- ([\w-]+): ", re.MULTILINE)


class Described(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def description(self) -> str: ...


Findable = TypeVar("Findable", bound=Described)


@tool("read", core=True)
def tool_search(use: Use, query: str) -> str:
    """Load more tools, when none of these can do the job. It finds tools by a few English
    keywords, never facts."""
    hidden = [each for each in use.agent.tools if not each.core]
    if not (found := best_matches(hidden, query)):
        return f"No tool matches. Try other words. There are: {hint(hidden, 10 * HINT)}."
    lines = (f"- {each.name}: {' '.join(each.description.split())[:SUMMARY]}" for each in found)
    return "\n".join(["You can now call these tools:", *lines])


def best_matches(tools: Sequence[Findable], query: str) -> list[Findable]:
    """A word counts again in a name, and a name given whole comes first."""
    names, words = [CAMEL_CASE.sub(" ", each.name) for each in tools], CAMEL_CASE.sub(" ", query)
    texts = [f"{name} {each.description}" for name, each in zip(names, tools, strict=True)]
    points = [a + b for a, b in zip(scores(names, words), scores(texts, words), strict=True)]
    found, given = (tools[at] for at in best_first(points)), set(query.split())
    return sorted(found, key=lambda each: each.name not in given)[:FOUND]


def hint(hidden: Sequence[Tool], room: int) -> str:
    """Their names, with all of one server's tools as one, and those first."""
    split = (each.name.partition("__") for each in hidden)
    names = dict.fromkeys(f"{name}__*" if of_server else name for name, of_server, _ in split)
    text = ", ".join(sorted(names, key=lambda name: "__" not in name))
    return text if len(text) <= room else f"{text[:room].rpartition(', ')[0]} and more"


def named_in(messages: Sequence[Message]) -> Iterator[str]:
    for message in messages:
        if message.call:
            yield message.call.name
            if message.call.name == tool_search.name:
                yield from LISTED.findall(message.content)


class Offer:
    """What requests say of an agent's tools. One that cannot search is told of all that it has."""

    def __init__(self, tools: Sequence[Tool]) -> None:
        can_search = any(each is tool_search for each in tools)
        self.tools = [each for each in tools if each is not tool_search]
        self.always = {t.name for t in tools if t.core or not (t.cue or can_search)}
        self.cues = {each.cue for each in tools if each.cue and not each.core}
        self.searcher: list[bytes] = []
        if hidden := [each for each in tools if not (each.name in self.always or each.cue)]:
            description = f"{tool_search.description} Such as {hint(hidden, HINT)}."
            self.searcher = [to_json(tool_search.spec | {"description": description})]

    def described(self, messages: Sequence[Message]) -> tuple[bytes, ...]:
        said = "\n".join([message.content for message in messages]) if self.cues else ""
        given = {cue for cue in self.cues if cue in said}
        names = self.always.union(named_in(messages))
        shown = [each.encoded for each in self.tools if each.name in names or each.cue in given]
        return (*shown, *self.searcher)
