from django.http import HttpResponse
from django.urls import path
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from chat.api.base import Endpoint, answer, on_store
from chat.api.runs import OwnRun
from chat.api.schemas import NewRun, RunAccepted
from chat.api.urls import RUN
from chat.errors import Refusal
from chat.planning.api import start_again
from chat.protocol.board import Estimate
from experts.estimating import Drafted
from experts.team.estimate import estimate
from experts.team.redo import Redo, RedoPhase


class TeamEstimate(Endpoint):
    @extend_schema(request=NewRun, responses=Estimate)
    def post(self, request: Request) -> HttpResponse:
        """Takes the body that would start the team, and calls no model."""
        return answer(estimate(Drafted.of(self.owner, "team", self.body(NewRun))))


class RunRedo(OwnRun):
    @extend_schema(request=RedoPhase, responses={202: RunAccepted})
    def post(self, request: Request, run_id: str) -> HttpResponse:
        """Redoes a phase and its dependants in a new run, as a sibling answer."""
        run, asked = self.run, self.body(RedoPhase)
        if run.mode != "team":
            raise Refusal("invalid_request", _("Only a team's run has phases to redo."))
        redo = Redo(run=run.pk, phase=asked.phase, note=asked.note)
        return answer(start_again(self.owner, run, redo=redo.model_dump()), 202)


urlpatterns = [
    path("api/team/estimate", TeamEstimate.as_view()),
    path(f"{RUN}/redo", on_store(RunRedo)),
]
