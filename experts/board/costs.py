"""The cost of the board beside that of one answer: foreseen, and as it turned out."""

from chat.api.schemas import Usage
from chat.models import Run
from chat.protocol.board import Estimate
from chat.runs.reports import usage_of
from experts.board.estimate import estimate, estimate_single
from experts.board.options import MODERATOR, SINGLE, Options
from experts.board.seating import STANDING_PANEL
from experts.estimating import Drafted


def foreseen(drafted: Drafted) -> tuple[Estimate, Estimate]:
    """Unknown seats count as the standing panel."""
    options = Options.model_validate(drafted.run.options)
    seats = options.experts or STANDING_PANEL
    models = drafted.models([*seats, MODERATOR, SINGLE])
    board = estimate(options, drafted.context, [models[s] for s in seats], models[MODERATOR])
    return board, estimate_single(options, drafted.context, models[SINGLE])


def incurred(run: Run) -> tuple[Usage, Usage | None]:
    calls = list(run.model_calls.all())
    single = [call for call in calls if call.path.startswith(f"{SINGLE}/")]
    board = [call for call in calls if call not in single]
    return usage_of(board), usage_of(single) if single else None
