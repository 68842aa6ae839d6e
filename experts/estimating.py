"""What a run of experts is likely to cost, worked out before it starts."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple, Self

from chat.api.schemas import NewRun
from chat.errors import Refusal
from chat.llm.messages import estimate_tokens
from chat.llm.model import Model
from chat.models import Conversation, Run
from chat.protocol.board import Estimate
from chat.runs.history import history, without_tools
from chat.runs.starting import Owner, vet
from experts.roster.cast import chosen_models, resolve, snapshot_for


class Call(NamedTuple):
    model: Model
    prompt: int
    reply: int


@dataclass(frozen=True)
class Drafted:
    """A run that is not saved. `context` is the earlier conversation, and last its message."""

    run: Run
    usual: Model
    context: list[str]

    @classmethod
    def of(cls, owner: Owner, mode: str, asked: NewRun) -> Self:
        """Refuses what starting the run would refuse."""
        run = Run(owner_id=owner.pk, mode=mode, content=asked.content, options=asked.options)
        if asked.conversation_id:
            mine = Conversation.objects.filter(pk=asked.conversation_id, owner_id=owner.pk)
            if (conversation := mine.first()) is None:
                raise Refusal("not_found")
            run.conversation, run.follows = conversation, conversation.head
        usual = vet(owner, run, asked.model)
        earlier = without_tools(history(run.follows, usual))
        return cls(run, usual, [*(message.content for message in earlier), run.content])

    def models(self, keys: Collection[str]) -> dict[str, Model]:
        """The model of each of these experts and roles."""
        snapshot = snapshot_for(self.run, keys)
        chosen = chosen_models(self.run, snapshot.experts)
        models = resolve(set(chosen.values()), snapshot.from_environment)
        return {key: models.get(chosen.get(key, ""), self.usual) for key in keys}


def size(texts: Iterable[str]) -> int:
    return sum(estimate_tokens(text.encode()) for text in texts)


def total(calls: Sequence[Call]) -> Estimate:
    fitted = [call._replace(prompt=min(call.prompt, call.model.prompt_room)) for call in calls]
    costs = [
        (prompt * model.prices.input + reply * model.prices.output) / 1_000_000
        for model, prompt, reply in fitted
        if model.prices
    ]
    return Estimate(
        calls=len(calls),
        tokens=sum(call.prompt + call.reply for call in fitted),
        cost=float(sum(costs, Decimal())) if len(costs) == len(calls) else None,
    )
