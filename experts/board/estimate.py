"""What a meeting is likely to cost, worked out before it starts."""

from collections.abc import Sequence

from chat.llm.model import Model
from chat.protocol.board import Estimate
from experts.board.options import Options
from experts.estimating import Call, size, total

# Tokens. A model that thinks before it answers, or an expert who uses tools, takes more.
EXPERT, MODERATOR, TOOLS, ROSTER = 300, 130, 400, 350
SPEECH, SUMMARY, FORM, SINGLE = 220, 150, 80, 400


def estimate(
    options: Options, context: Sequence[str], experts: Sequence[Model], moderator: Model
) -> Estimate:
    """`context` is the earlier conversation, and last the topic."""
    whole, topic = size(context), size(context[-1:])
    views = SPEECH * len(experts)
    calls = []
    for round in range(options.round_count):
        later = round or options.continues
        for model in experts:
            shown = views + FORM if later else TOOLS * options.offers_tools(model)
            weighed = 2 * views if later else SPEECH
            calls.append(Call(model, EXPERT + whole + shown, SPEECH))
            calls.append(Call(model, EXPERT + topic + weighed + 2 * FORM, FORM))
        calls.append(Call(moderator, MODERATOR + whole + views, SUMMARY))
    if not options.continues:
        calls += [Call(moderator, MODERATOR + whole + FORM, FORM)] * options.clarify
        calls += [Call(moderator, MODERATOR + whole + ROSTER, FORM)] * (not options.experts)
        calls += [Call(moderator, MODERATOR + topic + views + FORM, FORM)] * (not options.choices)
    heard = views * (2 if options.continues else min(options.round_count, 2))
    calls.append(Call(moderator, MODERATOR + whole + heard + FORM, SPEECH))
    calls.append(Call(moderator, MODERATOR + topic + heard + 2 * FORM, 2 * FORM))
    return total(calls)


def estimate_single(options: Options, context: Sequence[str], model: Model) -> Estimate:
    return total([Call(model, size(context) + TOOLS * options.offers_tools(model), SINGLE)])
