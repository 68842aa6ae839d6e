"""A run's events as text that can only grow, which is all that OpenAI's stream can carry."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from django.utils.translation import gettext as _
from pydantic import JsonValue
from pydantic_core import from_json, to_json

from chat.compatible.briefing import SOLO_MODES
from chat.compatible.resuming import OWN_CALL, call_id
from chat.compatible.schemas import ClientCall, FinishReason, FunctionCall
from chat.compatible.stopping import Stopper, before_stop
from chat.errors import Refusal
from chat.protocol import (
    FinalAnswer,
    Payload,
    Progress,
    RunFinished,
    RunStarted,
    Source,
    Thinking,
    Token,
    ToolCall,
    ToolResult,
)
from chat.protocol.board import BoardSpeech
from chat.web.api import name_of, numbers_in

Delta = dict[str, JsonValue]
GAP = "\n\n"


def for_client(call: ToolCall, key: str) -> ClientCall:
    given = call.arguments
    arguments = given if isinstance(given, str) else to_json(given).decode()
    return ClientCall(id=key, function=FunctionCall(name=call.name, arguments=arguments))


def as_json(answer: str) -> str:
    """Some providers ignore `response_format`, and their models put the JSON in a fence."""
    text = answer.strip().removeprefix("```json").strip("`").strip()
    try:
        from_json(text, allow_inf_nan=False)
    except ValueError:
        raise Refusal("not_json") from None
    return text


@dataclass
class Turn:
    """One reply of the model. A new attempt is sent on once it has caught up with the old."""

    path: str = ""
    stopper: Stopper = field(default_factory=Stopper)
    attempt: int = 0
    sent: list[str] = field(default_factory=list)
    # What the present attempt has yet to say again.
    owed: str = ""

    def news(self, token: Token) -> str:
        if token.attempt > self.attempt:
            self.attempt, self.owed = token.attempt, "".join(self.sent)
        again = token.text[: len(self.owed)]
        if not self.owed.startswith(again):
            raise Refusal("provider_cut")
        self.owed = self.owed[len(again) :]
        if fresh := token.text[len(again) :]:
            self.sent.append(fresh)
        return self.stopper.feed(fresh)

    def close(self) -> str:
        if self.owed.strip():
            raise Refusal("provider_cut")
        return "".join(self.sent)


@dataclass
class Teller:
    """Raises a `Refusal` where the run gives no answer, or contradicts what has been sent."""

    run_id: str = ""
    live: bool = True
    wants_json: bool = False
    stops: Sequence[str] = ()
    # The names of the client's tools, and whether it takes several calls at once.
    theirs: Collection[str] = ()
    parallel: bool = True
    calls: list[ClientCall] = field(default_factory=list)
    turn: Turn = field(default_factory=Turn)
    sources: dict[int, Source] = field(default_factory=dict)
    limit: str = ""
    answer: str = ""
    reason: FinishReason | None = None

    def tell(self, path: str, event: Payload) -> Iterator[Delta]:
        is_own = self.live and "/" not in path
        match event:
            case RunStarted(mode=mode):
                # The others put their answer together after its words have been written.
                self.live = self.live and mode in SOLO_MODES and not self.wants_json
            case Token() if is_own:
                yield from self.write(path, event)
            case Thinking(text=text) if is_own:
                yield {"reasoning_content": text}
            case ToolCall(name=name) if name in self.theirs and (own := OWN_CALL.fullmatch(path)):
                self.calls.append(for_client(event, call_id(self.run_id, int(own[1]))))
            case ToolCall(name=name):
                yield {"reasoning_content": f"{GAP}`{name}`{GAP}"}
            case BoardSpeech(name=name, text=text, absent=False):
                yield {"reasoning_content": f"**{name}**{GAP}{text}{GAP}"}
            case ToolResult(sources=sources):
                self.sources |= {each.number: each for each in sources if each.number}
            case Progress(code="limit", detail=detail):
                self.limit = detail
            case FinalAnswer():
                yield from self.conclude(event)
            case RunFinished(error=error) if not self.reason:
                raise Refusal(error.code, error.message) if error else Refusal("cancelled")

    def write(self, path: str, token: Token) -> Iterator[Delta]:
        gap = ""
        if path != self.turn.path:
            if not token.text:
                return
            gap = self.turn.stopper.held + GAP if self.turn.close() else ""
            self.turn = Turn(path, Stopper(self.stops))
        if text := gap + self.turn.news(token):
            yield {"content": text}

    def conclude(self, final: FinalAnswer) -> Iterator[Delta]:
        if final.outcome == "empty_fallback":
            raise Refusal("empty_fallback")
        if final.outcome == "budget" and final.text == self.limit:
            raise Refusal("budget", self.limit)
        # The run's own record of its answer ends in the calls.
        written = (each.as_call().plain() for each in self.calls)
        whole = final.text.removesuffix("".join(written))
        self.calls = self.calls if self.parallel else self.calls[:1]
        text = before_stop(whole, self.stops)
        if self.wants_json and final.outcome == "success" and not self.calls:
            text = as_json(text)
        self.answer = text + self.references(text)
        sent = before_stop(self.turn.close(), self.stops).removesuffix(self.turn.stopper.held)
        if self.answer.lstrip().startswith(sent.strip()):
            rest = self.answer.lstrip()[len(sent.lstrip()) :] if sent else self.answer
        else:
            rest = self.turn.stopper.held + (self.answer and GAP + self.answer)
        if self.calls and final.outcome == "success":
            self.reason = "tool_calls"
        else:
            is_whole = final.outcome in ("success", "incomplete", "unverified")
            self.reason = "stop" if is_whole or text != whole else "length"
        if rest:
            yield {"content": rest}
        for index, call in enumerate(self.calls):
            yield {"tool_calls": [{"index": index, **call.model_dump()}]}

    def references(self, answer: str) -> str:
        """Without the portal, a number in brackets would lead nowhere."""
        numbers = sorted(self.sources.keys() & numbers_in(answer))
        cited = [f"- [{number}] {name_of(self.sources[number])}" for number in numbers]
        return f"{GAP}{_('Sources')}:\n" + "\n".join(cited) if cited and not self.wants_json else ""
