"""The old server may have gone on after the backup, so nothing with effects resumes by itself."""

from django.db import transaction
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from chat.errors import Refusal
from chat.models import Run
from chat.protocol import Progress
from chat.runs import controls
from chat.runs.modes import PLAIN_MODES
from chat.runs.parking import note
from experts.pipelines.models import Pipeline
from experts.pipelines.schedules import next_due
from experts.pipelines.schemas import Schedule


@transaction.atomic
def hold_runs() -> int:
    """Titles, imports and the like go on, since all that they change was restored with them."""
    runs = Run.objects.filter(finished_at=None).exclude(mode__in=["title", *PLAIN_MODES])
    runs.filter(status="running").update(status="queued")
    run_ids = list(runs.values_list("pk", flat=True))
    for run_id in run_ids:
        note(run_id, Progress(code="restored"))
        controls.pause(run_id)
    return len(run_ids)


def skip_missed_schedules() -> None:
    now = timezone.now()
    for pipeline in Pipeline.objects.filter(next_due__lte=now):
        with translation.override(pipeline.language):
            pipeline.skipped = _(
                "The server was restored from a backup, and may have run it before."
            )
            try:
                pipeline.next_due = next_due(Schedule.model_validate(pipeline.schedule), now)
            except Refusal as refusal:
                pipeline.next_due, pipeline.skipped = None, refusal.message
        pipeline.save(update_fields=["next_due", "skipped"])
