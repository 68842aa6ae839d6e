"""How speeches and options are shown to a model."""

import random
import re
from collections.abc import Collection, Iterable, Sequence

from chat.engine.quoting import tagged
from chat.protocol.board import BoardSpeech, Option

OUR_TAGS = re.compile(
    r"^</?(?:view|your_view|speech|topic|options|majority)\b[^>\n]*>(?:\n|$)", re.M
)


def untagged(text: str) -> str:
    """A weak model may wrap its reply as the prompt wrapped the others'."""
    return OUR_TAGS.sub("", text)


def nameless(text: str, names: Collection[str]) -> str:
    longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.sub(rf"(?<![a-z0-9])(?:{longest_first})(?![a-z0-9])", "[member]", text, flags=re.I)


def anonymous(texts: Sequence[str], names: Collection[str], seed: str) -> str:
    """Models defer to names, and to whoever comes first. The seed keeps a replay the same."""
    views = [tagged("view", nameless(text, names)) for text in texts]
    random.Random(seed).shuffle(views)
    return "\n".join(views)


def attributed(speeches: Sequence[BoardSpeech], room: int) -> str:
    def quote(speech: BoardSpeech) -> str:
        task = "told to argue against the majority" if speech.challenger else ""
        return tagged("speech", speech.text, room // len(speeches), by=speech.name, task=task)

    return "\n".join(map(quote, speeches))


def listed(options: Iterable[Option]) -> str:
    return tagged("options", "\n".join(f"{option.id}: {option.text}" for option in options))
