"""A team's likely cost, if every phase passes its review and nothing is debated."""

from itertools import cycle, islice

from chat.planning.planner import ASKED_OF_SLOW_MODEL
from chat.protocol.board import Estimate
from experts.estimating import Call, Drafted, size, total
from experts.team.options import Options

USUAL_PHASES = 4
# Tokens. An expert who uses tools, or a model that thinks before it answers, takes more.
ROLE, ROSTER, TOOLS, TASK, RESULT, VERDICT = 250, 350, 900, 60, 400, 60


def estimate(drafted: Drafted) -> Estimate:
    options = Options.model_validate(drafted.run.options)
    count = ASKED_OF_SLOW_MODEL if drafted.usual.preset.slow else USUAL_PHASES
    named = [phase.expert for phase in options.plan or ()] or [None] * count
    turns = islice(cycle(options.experts or [f"member {n}" for n in range(count)]), len(named))
    workers = [expert or turn for expert, turn in zip(named, turns, strict=True)]
    models = drafted.models({*workers, "lead", "reviewer", "judge"})
    whole, request = ROLE + size(drafted.context), ROLE + size(drafted.context[-1:])
    plan, results = TASK * len(workers), RESULT * len(workers)
    calls = [Call(models["lead"], whole + results, RESULT)]
    if not options.plan:
        calls.append(Call(models["lead"], whole + ROSTER, plan))
        calls += [Call(models[member], request + plan, VERDICT) for member in set(workers)]
    for worker in workers:
        calls.append(Call(models[worker], whole + TOOLS + TASK, RESULT))
        calls.append(Call(models["reviewer"], request + TASK + RESULT, VERDICT))
    calls += [Call(models["judge"], ROLE + 2 * RESULT, VERDICT)] * (len(workers) // 2)
    return total(calls)
