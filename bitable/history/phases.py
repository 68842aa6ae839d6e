"""Undoes the table changes of a part of a run: a phase that failed, or is done again."""

from collections.abc import Sequence

from django.db.models import Q

from bitable.access import readable_tables
from bitable.history.undo import counted, undo
from bitable.models import Change
from bitable.runs import in_thread
from chat.durable import Scope
from chat.errors import Refusal
from chat.planning.rollback import RolledBack
from chat.protocol import Shape
from chat.protocol.tables import TableWritten
from chat.runs import store


class Written(Shape):
    names: dict[str, str]
    changes: int
    trashed: list[str] = []


async def roll_back(scope: Scope, user_id: int, run_ids: Sequence[str], path: str) -> RolledBack:
    own = Q(run__in=run_ids, step__startswith=f"{path}/")
    # A step, since an undo leaves no trace of what there was.
    written = await (scope / "tables").step(Written, lambda: store.insist(written_by, own))
    for table_id, name in written.names.items():
        if not await in_thread(outlasts_undo, user_id, table_id, own):
            gone = TableWritten(table_id=table_id, name=name, action="deleted")
            await scope.announce(f"deleted-{table_id}", gone)
        elif table_id in written.trashed:
            back = TableWritten(table_id=table_id, name=name, action="changed")
            await scope.announce(f"restored-{table_id}", back)
    kept = await in_thread(counted, Change.objects.filter(own)) if written.names else 0
    return RolledBack(undone=written.changes - kept, kept=kept)


def written_by(own: Q) -> Written:
    """Newer tables first, since they may draw on older ones."""
    changes = Change.objects.filter(own)
    tables = changes.order_by("-table_id").values_list("table_id", "table__name").distinct()
    trashed = changes.filter(action=Change.Action.TRASH).values_list("table_id", flat=True)
    return Written(names=dict(tables), changes=counted(changes), trashed=list(trashed))


def outlasts_undo(user_id: int, table_id: str, own: Q) -> bool:
    try:
        undo(user_id, Change.objects.filter(own, table=table_id), own)
    except Refusal as refusal:  # its changes then count as kept, and the agent is told so
        if refusal.code not in ("table_busy", "forbidden", "not_found"):
            raise
    return readable_tables(user_id).filter(pk=table_id).exists()
