"""What a run's owner can do to it, from any process."""

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils.translation import gettext as _
from pydantic import JsonValue

from chat.audit.log import record
from chat.audit.models import Action
from chat.errors import Refusal
from chat.files import forget_uploads
from chat.models import Conversation, Run
from chat.protocol import ApprovalRequested, Progress
from chat.runs.dispatch import carry_on
from chat.runs.ending import Ending, finish
from chat.runs.host import host
from chat.runs.parking import note

MAX_INTERVENTIONS = 100


@transaction.atomic
def cancel(run_id: str) -> None:
    """The run has ended when this returns, even if its runner is dead or frozen."""
    if finish(run_id, Ending("cancelled")):
        host.abort_on_commit(run_id)
        own = Run.objects.filter(owner__in=Run.objects.filter(pk=run_id).values("owner"))
        cancel_all(own.filter(idempotency_key__startswith=child_key(run_id)))


def cancel_all(runs: QuerySet[Run]) -> None:
    """In one order, so that two callers cannot hold one another's row locks."""
    for run_id in runs.filter(finished_at=None).order_by("id").values_list("pk", flat=True):
        cancel(run_id)


def child_key(run_id: str, name: str = "") -> str:
    """The idempotency key of a run that is stopped with that one. No request's key has a slash."""
    return f"{run_id}/{name}"[:64]


def unfinished(run_id: str) -> Run:
    """Locked until the transaction ends."""
    if run := Run.objects.select_for_update().filter(pk=run_id, finished_at=None).first():
        return run
    raise Refusal("run_finished")


@transaction.atomic
def pause(run_id: str) -> None:
    """A running run parks itself before its next step."""
    run = unfinished(run_id)
    run.pausing = True
    if run.status in ("queued", "waiting"):
        run.status, run.lease_until, run.epoch = "paused", None, run.epoch + 1
        note(run_id, Progress(code="paused"))
    run.save(update_fields=["pausing", "status", "lease_until", "epoch"])


@transaction.atomic
def resume(run_id: str) -> None:
    run = unfinished(run_id)
    run.pausing = False
    run.save(update_fields=["pausing"])
    if run.status == "paused":
        note(run_id, Progress(code="resumed"))
        carry_on(run)


def request_of(run: Run, approval_id: str) -> ApprovalRequested:
    for data in run.events.filter(type=ApprovalRequested.type).values_list("data", flat=True):
        if (request := ApprovalRequested.model_validate_json(data)).approval_id == approval_id:
            return request
    raise Refusal("not_found")


@transaction.atomic
def decide(
    run_id: str, approval_id: str, approve: bool, note: str, edited: JsonValue = None
) -> None:
    """The first decision stands. Giving the same one again changes nothing."""
    run = Run.objects.select_for_update().get(pk=run_id)
    if earlier := run.approvals.filter(key=approval_id).first():
        if (earlier.approved, earlier.edited) != (approve, edited):
            raise Refusal("already_decided")
        return
    asked = request_of(run, approval_id)
    if run.finished_at:
        raise Refusal("run_finished")
    run.approvals.create(key=approval_id, approved=approve, note=note, edited=edited)
    what = f"{asked.name or asked.reason} ({approval_id})"
    record(run.owner, Action.APPROVE if approve else Action.REJECT, run, what)
    if run.status == "waiting":
        carry_on(run)


@transaction.atomic
def intervene(run_id: str, content: str) -> None:
    run = unfinished(run_id)
    if run.interventions_sent >= MAX_INTERVENTIONS:
        raise Refusal("invalid_request", _("This run takes no more interventions."))
    run.interventions.create(content=content)
    Run.objects.filter(pk=run_id).update(interventions_sent=F("interventions_sent") + 1)


def stop_runs(conversation: Conversation) -> None:
    # The lock keeps a new run from starting behind this.
    Conversation.objects.select_for_update(no_key=True).filter(pk=conversation.pk).first()
    cancel_all(conversation.runs.all())


@transaction.atomic
def delete_conversation(conversation: Conversation) -> None:
    stop_runs(conversation)
    forget_uploads(conversation)
    conversation.delete()


@transaction.atomic
def clear_conversation(conversation: Conversation) -> None:
    """Forgets all that was said. The title and the workspace stay."""
    stop_runs(conversation)
    forget_uploads(conversation)
    conversation.messages.all().delete()
    conversation.runs.all().delete()
    Conversation.objects.filter(pk=conversation.pk).update(head="")
