"""A run that waits, for a person or for its turn, has no runner and holds no lease."""

from django.db import transaction
from django.utils import timezone

from chat.models import Run
from chat.protocol import Progress
from chat.runs import log
from chat.runs.hub import hub
from chat.runs.log import Row
from chat.webhooks import outbox


@transaction.atomic
def park(run_id: str, epoch: int, undecided: set[str]) -> bool:
    """Gives up the lease. True if the reason to wait has gone meanwhile."""
    if not (run := Run.objects.select_for_update().filter(pk=run_id, epoch=epoch).first()):
        return False
    run.epoch, run.lease_until = epoch + 1, None
    if run.pausing:
        run.status = "paused"
        note(run_id, Progress(code="paused"))
    elif undecided and not run.approvals.filter(key__in=undecided).exists():
        run.status = "waiting"
    else:
        run.status, run.lease_until = "queued", timezone.now()
    run.save(update_fields=["status", "epoch", "lease_until"])
    if run.status == "waiting":
        outbox.announce(run_id, "run.waiting")
    return run.status == "queued"


def note(run_id: str, event: Progress) -> None:
    """Logs an event of a run that no runner owns. The caller holds its row lock."""
    rows = [Row.of(run_id, log.last_seq(run_id) + 1, "", event)]
    log.append(rows)
    hub.publish_on_commit(rows)
