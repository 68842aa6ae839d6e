"""Follows a request's run, and answers in OpenAI's format. Leaving cancels the run."""

import time
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing

from django.http import HttpResponse, HttpResponseBase, JsonResponse, StreamingHttpResponse
from pydantic_core import to_json

from chat.api.base import in_language
from chat.api.errors import as_refusal, error_response
from chat.api.plain_chat import abandon
from chat.api.streams import HEARTBEAT, UNBUFFERED
from chat.compatible.admission import Call, admit
from chat.compatible.schemas import (
    AssistantMessage,
    CachedTokens,
    Completion,
    CompletionChoice,
    CompletionUsage,
    FinishReason,
)
from chat.compatible.telling import Delta, Teller
from chat.errors import Refusal
from chat.models.base import new_id
from chat.runs import reports, store
from chat.runs.hub import hub

# The status is held back so that it can tell of a failure. Proxies give up after about 60 s.
HELD_SECONDS = 30
QUIET_SECONDS = 5
TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}
# Nothing was started, or a retry will find what was.
RETRIED = ("busy", "storage_unavailable")


def failure(error: Exception) -> JsonResponse:
    """OpenAI's clients repeat any 409, 429 or 5xx unless they are told not to."""
    refusal = as_refusal(error)
    kind = TYPES.get(refusal.status, "invalid_request_error")
    if refusal.code == "budget":
        refusal.status, kind = 429, "insufficient_quota"
    elif refusal.code == "context_overflow":
        refusal.status, refusal.code = 400, "context_length_exceeded"
    refusal.details |= {"type": "server_error" if refusal.status >= 500 else kind, "param": None}
    response = error_response(refusal)
    response["X-Should-Retry"] = "true" if refusal.code in RETRIED else "false"
    return response


class Reply:
    def __init__(self, call: Call) -> None:
        self.call, self.streams = call, bool(call.asked.stream)
        self.run_id, self.created = new_id(), int(time.time())
        self.teller = Teller(
            wants_json=call.transcript.wants_json,
            stops=call.asked.stops,
            theirs={each.name for each in call.transcript.tools},
            parallel=call.asked.parallel_tool_calls is not False,
        )

    async def response(self) -> HttpResponseBase:
        pieces = self.pieces()
        first = await anext(pieces)
        headers = {**UNBUFFERED, "X-Request-Id": self.run_id}
        if first.strip() and not self.streams:
            await pieces.aclose()
            return HttpResponse(first, "application/json", headers=headers)
        kind = "text/event-stream" if self.streams else "application/json"
        return StreamingHttpResponse(self.onwards(first, pieces), kind, headers=headers)

    async def onwards(
        self, first: bytes, rest: AsyncGenerator[bytes, None]
    ) -> AsyncIterator[bytes]:
        async with aclosing(rest):
            yield (
                self.chunk({"role": "assistant", "content": ""}) + first if self.streams else first
            )
            try:
                async for piece in rest:
                    yield piece
            except Refusal as refusal:
                body = failure(refusal).content
                yield b"data: %b\n\n" % body if self.streams else body

    async def pieces(self) -> AsyncGenerator[bytes, None]:
        may_be_running = True
        try:
            if not (started := await store.call(in_language(admit), self.call, self.run_id)):
                raise Refusal("busy")
            self.run_id, next_sign = started.run_id, time.monotonic() + HELD_SECONDS
            self.teller.run_id = self.run_id
            # A run that is joined late may hold attempts that have been replaced.
            self.teller.live = self.streams and bool(started.events)
            async with aclosing(hub.follow(self.run_id, 0, started.events)) as batches:
                async for rows in batches:
                    for row in rows:
                        for delta in self.teller.tell(row.path, row.event):
                            if self.streams:
                                yield self.chunk(delta)
                                next_sign = time.monotonic() + QUIET_SECONDS
                    if time.monotonic() > next_sign:
                        yield HEARTBEAT if self.streams else b"\n"
                        next_sign = time.monotonic() + QUIET_SECONDS
            may_be_running = False
        finally:
            if may_be_running:
                abandon(self.run_id)
        if not self.teller.reason:  # the run has been deleted
            raise Refusal("cancelled")
        yield await self.ending(self.teller.reason)

    async def ending(self, reason: FinishReason) -> bytes:
        options = self.call.asked.stream_options
        if not self.streams:
            text, calls = self.teller.answer, self.teller.calls or None
            message = AssistantMessage(
                content=text if text or not calls else None, tool_calls=calls
            )
            choices = [CompletionChoice(message=message, finish_reason=reason)]
            return to_json(Completion(**self.head(), choices=choices, usage=await self.usage()))
        counted = (
            self.frame(choices=[], usage=await self.usage())
            if options and options.include_usage
            else b""
        )
        return self.chunk({}, reason) + counted + b"data: [DONE]\n\n"

    async def usage(self) -> CompletionUsage:
        usage = await store.insist(reports.total_usage, self.run_id)
        cached = CachedTokens(cached_tokens=usage.cached_tokens)
        return CompletionUsage.model_validate({**vars(usage), "prompt_tokens_details": cached})

    def head(self) -> dict[str, object]:
        return {
            "id": f"chatcmpl-{self.run_id}",
            "created": self.created,
            "model": self.call.asked.model,
        }

    def frame(self, **fields: object) -> bytes:
        return b"data: %b\n\n" % to_json(
            {**self.head(), "object": "chat.completion.chunk", **fields}
        )

    def chunk(self, delta: Delta, reason: FinishReason | None = None) -> bytes:
        return self.frame(choices=[{"index": 0, "delta": delta, "finish_reason": reason}])
