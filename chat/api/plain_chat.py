"""`/api/chat`: one checked answer, with nothing of how it was reached."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from pydantic import JsonValue
from pydantic_core import to_json
from rest_framework.request import Request

from chat.api.base import Endpoint, in_language
from chat.api.errors import as_refusal
from chat.api.openapi import EVENT, EVENT_STREAM
from chat.api.schemas import ChatRequest, NewRun
from chat.api.streams import HEARTBEAT, event_stream
from chat.errors import Refusal, explain
from chat.models import Conversation
from chat.models.base import new_id
from chat.protocol import FinalAnswer, RunFinished
from chat.runs import controls, store
from chat.runs.hub import hub
from chat.runs.starting import Owner, Started, start_run

STATUS_CODES = {
    "run_started": "thinking",
    "thinking": "thinking",
    "token": "writing",
    "tool_call": "using_tool",
    "tool_result": "thinking",
    "board_started": "discussing",
}

# The event loop holds its tasks only weakly.
cancelling: set[asyncio.Task[None]] = set()


class PlainStream(Endpoint):
    def stream(
        self, asked: ChatRequest, mode: str, options: dict[str, JsonValue]
    ) -> HttpResponseBase:
        if asked.conversation_id:
            get_object_or_404(Conversation, pk=asked.conversation_id, owner_id=self.owner.pk)
        run = NewRun(
            content=asked.message, conversation_id=asked.conversation_id, mode=mode, options=options
        )
        return event_stream(converse(self.owner, run))


class PlainChat(PlainStream):
    @extend_schema(request=ChatRequest, responses={EVENT_STREAM: EVENT})
    def post(self, request: Request) -> HttpResponseBase:
        """`metadata`, any `status`, `content` or `failure`, then `done`. Leaving cancels."""
        return self.stream(self.body(ChatRequest), "auto", {})


def frame(name: str, **payload: object) -> bytes:
    return b"event: %b\ndata: %b\n\n" % (name.encode(), to_json(payload))


async def converse(owner: Owner, asked: NewRun) -> AsyncIterator[bytes]:
    ids = {"conversation_id": asked.conversation_id or new_id(), "run_id": new_id()}
    may_be_running = True
    try:
        try:
            started = await store.call(
                in_language(start_run),
                owner,
                asked,
                unattended=True,
                run_id=ids["run_id"],
                new_conversation_id=ids["conversation_id"],
            )
        except (Refusal, *store.OUTAGE) as error:
            # In an outage, the commit may have landed all the same.
            may_be_running, refusal = not isinstance(error, Refusal), as_refusal(error)
            yield frame("metadata", **ids)
            yield frame("failure", code=refusal.code, message=refusal.message)
        else:
            yield frame("metadata", **ids)
            async for chunk in report(started):
                yield chunk
            may_be_running = False
        yield frame("done", **ids)
    finally:
        if may_be_running:
            abandon(ids["run_id"])


def abandon(run_id: str) -> None:
    """The store works in order, so this also catches a run that is only now being started."""
    cancelling.add(task := asyncio.create_task(store.insist(controls.cancel, run_id)))
    task.add_done_callback(cancelling.remove)


async def report(started: Started) -> AsyncIterator[bytes]:
    status, last = "", frame("failure", code="cancelled", message=explain("cancelled"))
    async with aclosing(hub.follow(started.run_id, 0, started.events)) as batches:
        async for rows in batches:
            if not rows:
                yield HEARTBEAT
            for row in rows:
                if (code := STATUS_CODES.get(row.type, status)) != status:
                    yield frame("status", code=(status := code))
                match row.event:
                    case FinalAnswer(text=text, outcome="success"):
                        last = frame("content", text=text)
                    case FinalAnswer(outcome="timeout" | "unverified" | "incomplete") as final:
                        last = frame("content", text=final.text, outcome=final.outcome)
                    case FinalAnswer(outcome=outcome):
                        last = frame("failure", code=outcome, message=explain(outcome))
                    case RunFinished(error=error) if error:
                        last = frame("failure", code=error.code, message=error.message)
    yield last
