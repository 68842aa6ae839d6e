"""A meeting's estimate, state and minutes."""

from django.http import HttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from chat.api.base import Endpoint, answer
from chat.api.runs import OwnRun
from chat.api.schemas import NewRun
from chat.errors import Refusal
from chat.protocol.board import BoardStarted
from experts.api.roster import attachment
from experts.api.schemas import BoardDetail, Costs, Estimates
from experts.board import archive, costs
from experts.board.minutes import Minutes
from experts.board.report import minutes_in_markdown
from experts.estimating import Drafted


def opened(minutes: Minutes) -> Minutes:
    if not minutes.latest(BoardStarted):
        raise Refusal("not_found", _("This run has no board meeting."))
    return minutes


class BoardEstimate(Endpoint):
    @extend_schema(request=NewRun, responses=Estimates)
    def post(self, request: Request) -> HttpResponse:
        """Takes the body that would start the meeting, and calls no model."""
        board, single = costs.foreseen(Drafted.of(self.owner, "board", self.body(NewRun)))
        return answer(Estimates(board=board, single=single))


class RunBoard(OwnRun):
    @extend_schema(responses=BoardDetail)
    def get(self, request: Request, run_id: str) -> HttpResponse:
        board, single = costs.incurred(self.run)
        state = archive.state_of(run_id, opened(archive.minutes_of_run(run_id)))
        return answer(BoardDetail(**dict(state), cost=Costs(board=board, single=single)))


class RunMinutes(OwnRun):
    @extend_schema(responses={(200, "text/markdown"): str})
    def get(self, request: Request, run_id: str) -> HttpResponse:
        """The whole meeting so far, with the runs that this one continues."""
        day = timezone.localdate(self.run.created_at)
        text = minutes_in_markdown(opened(archive.minutes_of(self.run.pk)), day)
        return attachment(text, "text/markdown", f"minutes-{day}.md")
