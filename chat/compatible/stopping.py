"""Ends a text before the client's stop sequence. A provider would cut tool calls short too."""

from collections.abc import Sequence
from dataclasses import dataclass


def before_stop(text: str, stops: Sequence[str]) -> str:
    """The sequence that is complete first counts, as it would while the text is written."""
    found = [(at + len(each), at) for each in stops if (at := text.find(each)) >= 0]
    return text[: min(found)[1]] if found else text


@dataclass
class Stopper:
    """For a text that comes in pieces. It holds back what may be the start of a sequence."""

    stops: Sequence[str] = ()
    held: str = ""
    stopped: bool = False

    def feed(self, piece: str) -> str:
        if self.stopped:
            return ""
        text, self.held = self.held + piece, ""
        if (kept := before_stop(text, self.stops)) != text:
            self.stopped = True
            return kept
        for at in range(max(len(text) - max(map(len, self.stops), default=0), 0), len(text)):
            if any(each.startswith(text[at:]) for each in self.stops):
                text, self.held = text[:at], text[at:]
                break
        return text
