from datetime import UTC, datetime, timedelta
from typing import Annotated

from django.db import transaction
from django.db.models import BooleanField, ExpressionWrapper, OuterRef, Q, QuerySet, Subquery, Value
from django.db.models.functions import Greatest
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext
from drf_spectacular.utils import extend_schema
from pydantic import Field, TypeAdapter
from rest_framework.request import Request

from chat import branches, search
from chat.api.base import Endpoint, Paging, answer
from chat.api.openapi import query_of
from chat.api.schemas import (
    ConversationChange,
    ConversationDetail,
    ConversationSummary,
    NewConversation,
    Page,
    RunAccepted,
    RunDetail,
)
from chat.errors import Refusal
from chat.models import Conversation, Run
from chat.models.conversations import ARCHIVED, PINNED
from chat.runs import controls, reports
from chat.runs.starting import idle_conversation, start_titling
from chat.snapshots import snapshot

PAGING = query_of(Paging)
EPOCH, MICROSECOND = datetime.fromtimestamp(0, UTC), timedelta(microseconds=1)
# The number in a cursor.
PLACE = TypeAdapter[int](Annotated[int, Field(ge=0, le=10**17)])
AMONG_PINNED = "p"


class Searching(Paging):
    q: str = Field(default="", max_length=500)
    archived: bool = False


def summaries(conversations: QuerySet[Conversation]) -> list[ConversationSummary]:
    active = Run.objects.filter(conversation=OuterRef("pk"), finished_at=None, aside=False)
    rows = conversations.values(
        *("id", "title", "updated_at"),
        active_run_id=Subquery(active.values("pk")),
        active_status=Subquery(active.values("status")),
        pinned=ExpressionWrapper(PINNED, BooleanField()),
        archived=ExpressionWrapper(ARCHIVED, BooleanField()),
    )
    return [ConversationSummary.model_validate(row) for row in rows]


def newest(
    conversations: QuerySet[Conversation], cursor: str, count: int, prefix: str = ""
) -> dict[str, ConversationSummary]:
    """Those after the cursor, each under a cursor of its own."""
    if cursor:
        microseconds, _, key = cursor.removeprefix(prefix).partition("_")
        updated = EPOCH + PLACE.validate_python(microseconds) * MICROSECOND
        later = Q(updated_at__lt=updated) | Q(pk__lt=key)
        conversations = conversations.filter(later, updated_at__lte=updated)
    some = summaries(conversations.order_by("-updated_at", "-id")[:count])
    return {f"{prefix}{(each.updated_at - EPOCH) // MICROSECOND}_{each.id}": each for each in some}


def mark(row: QuerySet[Conversation], change: ConversationChange) -> None:
    """It is pinned, archived or neither."""
    if change.pinned and change.archived:
        raise Refusal("invalid_request", gettext("An archived conversation cannot be pinned."))
    if change.pinned:
        row.update(pinned_at=timezone.now(), archived_at=None)
    if change.archived:
        row.update(pinned_at=None, archived_at=Greatest("updated_at", Value(timezone.now())))
    if change.pinned is False:
        row.update(pinned_at=None)
    if change.archived is False:
        row.update(archived_at=None)


class OwnConversation(Endpoint):
    @property
    def conversation(self) -> Conversation:
        key = self.kwargs["conversation_id"]
        return get_object_or_404(Conversation, pk=key, owner_id=self.owner.pk)

    def show(self, conversation: Conversation, paging: Paging, status: int = 200) -> HttpResponse:
        if paging.cursor:
            get_object_or_404(conversation.messages, pk=paging.cursor)
        detail, before = snapshot(conversation, paging.cursor or conversation.head, paging.limit)
        earlier = self.link(cursor=before) if before else None
        return answer(detail.model_copy(update={"earlier": earlier}), status)


class Conversations(OwnConversation):
    @extend_schema(
        operation_id="conversations_list",
        responses=Page[ConversationSummary],
        parameters=query_of(Searching),
    )
    def get(self, request: Request) -> HttpResponse:
        """Pinned, then newest first. `q` searches titles and messages, archived ones too."""
        asked = self.query(Searching)
        return self.page(self.found(asked) if asked.q.strip() else self.recent(asked), asked.limit)

    def recent(self, asked: Searching) -> dict[str, ConversationSummary]:
        own = Conversation.objects.filter(owner_id=self.owner.pk)
        cursor, count = asked.cursor, asked.limit + 1
        if asked.archived:
            return newest(own.filter(ARCHIVED), cursor, count)
        others = own.exclude(PINNED | ARCHIVED)
        if cursor and not cursor.startswith(AMONG_PINNED):
            return newest(others, cursor, count)
        pinned = newest(own.filter(PINNED), cursor, count, AMONG_PINNED)
        return pinned | newest(others, "", count - len(pinned))

    def found(self, asked: Searching) -> dict[str, ConversationSummary]:
        before = PLACE.validate_python(asked.cursor) if asked.cursor else None
        ranked = search.matching(self.owner.pk, asked.q, asked.limit + 1, before)
        by_id = {
            each.id: each for each in summaries(Conversation.objects.filter(pk__in=ranked.values()))
        }
        return {str(rank): by_id[key] for rank, key in ranked.items() if key in by_id}

    @extend_schema(request=NewConversation, responses={201: ConversationDetail})
    def post(self, request: Request) -> HttpResponse:
        title = self.body(NewConversation).title
        conversation = Conversation.objects.create(owner_id=self.owner.pk, title=title)
        return self.show(conversation, Paging(), 201)


class OneConversation(OwnConversation):
    @extend_schema(responses=ConversationDetail, parameters=PAGING)
    def get(self, request: Request, conversation_id: str) -> HttpResponse:
        return self.show(self.conversation, self.query(Paging))

    @extend_schema(request=ConversationChange, responses=ConversationDetail)
    def patch(self, request: Request, conversation_id: str) -> HttpResponse:
        row = Conversation.objects.filter(pk=self.conversation.pk)
        change = self.body(ConversationChange)
        with transaction.atomic():
            if change.branch:
                idle_conversation(self.owner, conversation_id)
                if not (leaf := branches.newest_leaf(conversation_id, change.branch)):
                    raise Refusal("not_found")
                row.update(head=leaf)
            if change.title:
                row.update(title=change.title)
            mark(row, change)
        return self.show(self.conversation, Paging())

    @extend_schema(responses={204: None})
    def delete(self, request: Request, conversation_id: str) -> HttpResponse:
        """Also stops its run and deletes its workspace."""
        controls.delete_conversation(self.conversation)
        return HttpResponse(status=204)


class ConversationRuns(OwnConversation):
    @extend_schema(responses=Page[RunDetail], parameters=PAGING)
    def get(self, request: Request, conversation_id: str) -> HttpResponse:
        """Oldest first, from every branch."""
        paging = self.query(Paging)
        runs = self.conversation.runs.filter(aside=False, pk__gt=paging.cursor).order_by("id")
        some = runs.prefetch_related("model_calls")[: paging.limit + 1]
        usage = {run.pk: reports.usage_of(list(run.model_calls.all())) for run in some}
        return self.page({run.pk: reports.detail(run, usage[run.pk]) for run in some}, paging.limit)


class ConversationClear(OwnConversation):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, conversation_id: str) -> HttpResponse:
        controls.clear_conversation(self.conversation)
        return HttpResponse(status=204)


class ConversationTitle(OwnConversation):
    @extend_schema(request=None, responses={202: RunAccepted})
    def post(self, request: Request, conversation_id: str) -> HttpResponse:
        """Starts a run in which the model writes the title."""
        run = start_titling(self.owner, self.conversation)
        return answer(RunAccepted(run_id=run.run_id, conversation_id=conversation_id), 202)
