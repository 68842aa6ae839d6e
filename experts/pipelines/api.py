from django.db.models import F, Value
from django.db.models.functions import NullIf
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request

from chat.api.base import Endpoint, Paging, answer
from chat.api.conversations import PAGING
from chat.api.runs import OwnRun
from chat.api.schemas import Page, RunAccepted
from experts.pipelines import editing, starting
from experts.pipelines.models import Pipeline
from experts.pipelines.schemas import (
    NewPipeline,
    NewPipelineRun,
    PastRun,
    PipelineChange,
    PipelineDetail,
    PipelineSummary,
)


def detail(pipeline: Pipeline, status: int = 200) -> HttpResponse:
    return answer(PipelineDetail.model_validate(vars(pipeline)), status)


class Pipelines(Endpoint):
    @extend_schema(
        operation_id="pipelines_list", responses=Page[PipelineSummary], parameters=PAGING
    )
    def get(self, request: Request) -> HttpResponse:
        rows = (
            Pipeline.objects.filter(owner_id=self.owner.pk)
            .defer("source", "definition")
            .order_by("-id")
        )
        return self.page_of_all([PipelineSummary.model_validate(vars(row)) for row in rows])

    @extend_schema(request=NewPipeline, responses={201: PipelineDetail})
    def post(self, request: Request) -> HttpResponse:
        """An `invalid_pipeline` error lists `faults`, each with its `line` and `message`."""
        asked = self.body(NewPipeline)
        return detail(editing.create(self.owner, asked.source, asked.schedule), 201)


class OwnPipeline(Endpoint):
    def pipeline(self) -> Pipeline:
        return get_object_or_404(Pipeline, pk=self.kwargs["pipeline_id"], owner_id=self.owner.pk)


class OnePipeline(OwnPipeline):
    @extend_schema(responses=PipelineDetail)
    def get(self, request: Request, pipeline_id: str) -> HttpResponse:
        return detail(self.pipeline())

    @extend_schema(request=PipelineChange, responses=PipelineDetail)
    def patch(self, request: Request, pipeline_id: str) -> HttpResponse:
        return detail(editing.change(self.pipeline(), self.body(PipelineChange)))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pipeline_id: str) -> HttpResponse:
        """Its runs stay, as conversations."""
        self.pipeline().delete()
        return HttpResponse(status=204)


class PipelineRuns(OwnPipeline):
    @extend_schema(responses=Page[PastRun], parameters=PAGING)
    def get(self, request: Request, pipeline_id: str) -> HttpResponse:
        """Newest first."""
        rows, paging = self.pipeline().runs.order_by("-run_id"), self.query(Paging)
        rows = rows.filter(run__pk__lt=paging.cursor) if paging.cursor else rows
        joined = {name: F(f"run__{name}") for name in ("conversation_id", "status", "created_at")}
        outcome = NullIf("run__outcome", Value(""))
        found = rows.values("run_id", "due", outcome=outcome, **joined)[: paging.limit + 1]
        return self.page(
            {row["run_id"]: PastRun.model_validate(row) for row in found}, paging.limit
        )

    @extend_schema(
        request=NewPipelineRun,
        responses={202: RunAccepted},
        parameters=[OpenApiParameter("Idempotency-Key", str, "header")],
    )
    def post(self, request: Request, pipeline_id: str) -> HttpResponse:
        key = request.META.get("HTTP_IDEMPOTENCY_KEY", "")
        run = starting.start(self.owner, self.pipeline(), self.body(NewPipelineRun), key)
        return answer(RunAccepted(run_id=run.run_id, conversation_id=run.conversation_id), 202)


class PlanAsPipeline(OwnRun):
    @extend_schema(request=None, responses={201: PipelineDetail})
    def post(self, request: Request, run_id: str) -> HttpResponse:
        """Saves the latest plan of a task, a team or the mode `plan` as a new pipeline."""
        return detail(editing.create(self.owner, editing.source_of(self.run)), 201)
