import asyncio
import contextlib
import re
from collections.abc import Callable

from django.conf import settings
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils import translation
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import Field
from pydantic_core import to_json
from rest_framework.request import Request

from chat.api.base import Endpoint, Later, answer, in_language
from chat.api.errors import error_response
from chat.api.openapi import EVENT, EVENT_STREAM, query_of
from chat.api.schemas import (
    ApprovalAnswer,
    NewFeedback,
    NewIntervention,
    NewRun,
    Page,
    RunAccepted,
    RunDetail,
    Trace,
)
from chat.api.streams import event_stream, run_events, wants_stream
from chat.errors import Refusal
from chat.models import Feedback, Run
from chat.protocol import Envelope, Shape
from chat.runs import controls, log, reports, store
from chat.runs.hub import hub
from chat.runs.starting import start_run

LONGEST_WAIT = 600
HAN, KANA = re.compile("[\u4e00-\u9fff]"), re.compile("[\u3040-\u30ff]")


class Waiting(Shape):
    wait: float = Field(default=0, ge=0, allow_inf_nan=False)


class Since(Shape):
    after: int = Field(default=0, ge=0, lt=2**31)
    limit: int = Field(default=1000, ge=1, le=1000)


def language_for(request: Request, content: str) -> str | None:
    """A caller who states no language is taken to want that of the message."""
    header = request.META.get("HTTP_ACCEPT_LANGUAGE", "*")
    stated = header != "*" or settings.LANGUAGE_COOKIE_NAME in request.COOKIES
    chinese = HAN.search(content) and not KANA.search(content)
    return "zh-hans" if chinese and not stated else translation.get_language()


class Runs(Endpoint):
    @extend_schema(
        request=NewRun,
        responses={202: RunAccepted, EVENT_STREAM: EVENT},
        parameters=[OpenApiParameter("Idempotency-Key", str, "header")],
    )
    def post(self, request: Request) -> HttpResponseBase:
        """Starts a run. With `Accept: text/event-stream`, answers with its events."""
        key = request.META.get("HTTP_IDEMPOTENCY_KEY", "")
        asked = self.body(NewRun)
        with translation.override(language_for(request, asked.content)):
            run = start_run(self.owner, asked, idempotency_key=key)
        if wants_stream(request):
            return event_stream(run_events(run.run_id, run.conversation_id, known=run.events))
        return answer(RunAccepted(run_id=run.run_id, conversation_id=run.conversation_id), 202)


class OwnRun(Endpoint):
    @property
    def run(self) -> Run:
        return get_object_or_404(Run, pk=self.kwargs["run_id"], owner_id=self.owner.pk)


class RunState(OwnRun):
    @extend_schema(responses=RunDetail, parameters=query_of(Waiting))
    def get(self, request: Request, run_id: str) -> HttpResponseBase:
        """`wait` holds for that many seconds, or until the run ends or waits for a person."""
        run, seconds = self.run, min(self.query(Waiting).wait, LONGEST_WAIT)
        if not (seconds and run.lease_until):
            return answer(reports.detail(run))
        return Later(lambda: self.when_settled(run_id, seconds))

    async def when_settled(self, run_id: str, seconds: float) -> HttpResponse:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await hub.settled(run_id)
        if run := await store.insist(Run.objects.filter(pk=run_id).first):
            return answer(await store.insist(in_language(reports.detail), run))
        return error_response(Refusal("not_found"))


class RunEvents(OwnRun):
    @extend_schema(
        responses={200: Page[Envelope], EVENT_STREAM: EVENT},
        parameters=query_of(Since),
    )
    def get(self, request: Request, run_id: str) -> HttpResponseBase:
        """With `Accept: text/event-stream`, follows the run to its end."""
        run, since = self.run, self.query(Since)
        if wants_stream(request):
            last_seen = request.META.get("HTTP_LAST_EVENT_ID") or since.after
            return event_stream(
                run_events(run_id, run.conversation_id, Since(after=last_seen).after)
            )
        rows = log.read(run_id, since.after, since.limit + 1)
        shown = rows[: since.limit]
        following = self.link(after=shown[-1].seq) if len(rows) > len(shown) else None
        results = ",".join(row.envelope(run.conversation_id) for row in shown)
        return answer(f'{{"results":[{results}],"next":{to_json(following).decode()}}}')


class RunControl(OwnRun):
    control: Callable[[str], None]

    @extend_schema(request=None, responses={202: None})
    def post(self, request: Request, run_id: str) -> HttpResponse:
        self.control(self.run.pk)
        return answer(status=202)


class RunCancel(RunControl):
    """The run has ended when this answers. What it had said is kept."""

    control = staticmethod(controls.cancel)


class RunPause(RunControl):
    """Takes effect before the run's next step."""

    control = staticmethod(controls.pause)


class RunResume(RunControl):
    control = staticmethod(controls.resume)


class RunApproval(OwnRun):
    @extend_schema(request=ApprovalAnswer, responses={202: None})
    def post(self, request: Request, run_id: str, approval_id: str) -> HttpResponse:
        run, decision = self.run, self.body(ApprovalAnswer)
        controls.decide(run.pk, approval_id, decision.approve, decision.note)
        return answer(status=202)


class RunInterventions(OwnRun):
    @extend_schema(request=NewIntervention, responses={202: None})
    def post(self, request: Request, run_id: str) -> HttpResponse:
        controls.intervene(self.run.pk, self.body(NewIntervention).content)
        return answer(status=202)


class RunTrace(OwnRun):
    @extend_schema(responses=Trace)
    def get(self, request: Request, run_id: str) -> HttpResponse:
        return answer(reports.trace(self.run))


class RunFeedback(OwnRun):
    @extend_schema(request=NewFeedback, responses=NewFeedback)
    def post(self, request: Request, run_id: str) -> HttpResponse:
        run, feedback = self.run, self.body(NewFeedback)
        Feedback.objects.update_or_create(run=run, defaults=feedback.model_dump())
        return answer(feedback)
