"""Starts the run for a request, unless it repeats one that must not be done twice."""

import hashlib
import io
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _
from pydantic_core import from_json, to_json
from rest_framework.request import Request

from chat.api.base import JsonParser
from chat.compatible.briefing import SOLO_MODES
from chat.compatible.models import Exchange
from chat.compatible.offers import choose
from chat.compatible.schemas import CompletionRequest
from chat.compatible.transcript import Picture, Transcript, transcribe
from chat.errors import Refusal
from chat.models import Run, Upload
from chat.models.conversations import upload_path
from chat.protocol import ToolCall
from chat.runs.starting import Owner, Started, digest, is_busy, launch, lock_owner, vet
from chat.runs.starting import started_before as with_same_key
from chat.tools.registry import TOOLS
from chat.tools.workspace import Workspace

# After the end of a run, how long a retry may still be one of its request.
RETRY_WINDOW = timedelta(minutes=15)


class WithImages(JsonParser):
    most_bytes = 32 * 2**20


@dataclass(frozen=True)
class Call:
    """`attempt` counts the client's automatic retries, and `key` is its `Idempotency-Key`."""

    owner: Owner
    asked: CompletionRequest
    transcript: Transcript
    images: dict[Picture, bytes]
    digest: str
    attempt: int
    key: str

    @classmethod
    def read(cls, owner: Owner, request: Request) -> "Call":
        body = WithImages().parse(request.stream or io.BytesIO())
        asked = CompletionRequest.model_validate(body)
        retries = request.headers.get("X-Stainless-Retry-Count", "")
        return cls(
            owner,
            asked,
            *transcribe(asked, owner.pk),
            digest=hashlib.sha256(to_json(body)).hexdigest(),
            attempt=int(retries[:4]) if retries.isdecimal() else 0,
            key=request.headers.get("Idempotency-Key", ""),
        )


@transaction.atomic
def admit(call: Call, run_id: str) -> Started | None:
    """None if the server is busy, which must be on record for the retry that follows."""
    owner, transcript = call.owner, call.transcript
    lock_owner(owner)
    run = Run(id=run_id, owner_id=owner.pk, unattended=True, content=transcript.turns[-1].text)
    if call.key:
        run.idempotency_key, run.request_digest = digest(call.key), call.digest
    if earlier := with_same_key(run) if call.key else retried(call):
        return earlier
    model = vet(owner, run, choose(run, call.asked.model))
    if transcript.tools and run.mode not in SOLO_MODES:
        message = _("A board or a team cannot call your tools. Set tool_choice to none.")
        raise Refusal("invalid_request", message)
    exchange = Exchange(id=run_id, owner_id=owner.pk, digest=call.digest, attempt=call.attempt)
    if is_busy(owner.pk):
        exchange.save(force_insert=True)
        return None
    started = launch(run, model)
    exchange.run, exchange.transcript = run, transcript.model_dump_json()
    exchange.save(force_insert=True)
    exchange.images.add(*(keep(owner, *image) for image in call.images.items()))
    return started


def keep(owner: Owner, picture: Picture, content: bytes) -> Upload:
    if not (path := upload_path(picture.id)).exists():
        Workspace(path.parent).write(path.name, content)
    facts = {"name": picture.name, "size": len(content)}
    return Upload.objects.get_or_create(facts, id=picture.id, owner_id=owner.pk)[0]


def retried(call: Call) -> Started | None:
    """The run of an earlier attempt whose answer never arrived."""
    if not call.attempt:
        return None
    same = Exchange.objects.filter(owner_id=call.owner.pk, digest=call.digest)
    since = timezone.now() - RETRY_WINDOW
    # Its own last attempt was turned away, so any run is that of another request like it.
    refused = same.filter(run=None, attempt=call.attempt - 1, created_at__gt=since)
    if refusal := refused.first():
        refusal.delete()
        return None
    recent = Q(run__finished_at=None) | Q(run__finished_at__gt=since)
    runs = same.filter(recent, run__isnull=False, attempt__lt=call.attempt).order_by("-created_at")
    run_id, status = runs.values_list("pk", "run__status").first() or ("", "")
    if not run_id:
        return None
    if status not in ("cancelled", "failed"):
        return Started(run_id, None, [])
    if has_acted(run_id):
        raise Refusal("not_repeated", run_id=run_id)
    return None


def has_acted(run_id: str) -> bool:
    reading = {tool.name for tool in TOOLS if tool.effect == "read"}
    calls = Run(pk=run_id).events.filter(type=ToolCall.type).values_list("data", flat=True)
    return any(from_json(data)["name"] not in reading for data in calls)
