"""Takes back what a run did to tables, except where somebody has built on it since."""

from collections.abc import Callable, Sequence

from django.db import transaction
from django.db.models import Q, QuerySet

from bitable import runs
from bitable.access import Sheet, editing, readable_tables
from bitable.fields import changing
from bitable.history import trash
from bitable.history.provenance import Action, snapshot, standing
from bitable.models import Change
from bitable.recalc.staleness import outdate_table
from bitable.records.edits import Cell, Edits, read_cells
from bitable.shapes.records import Undone
from bitable.storage import rows, sql
from chat.errors import Refusal
from chat.models import Run

# The changes of one transaction.
AT_ONCE = 500


def undo_run(user_id: int, run_id: str) -> Undone:
    """For the run's owner, or for the owner of a table that it changed. Safe to do again."""
    all_changes = Change.objects.filter(run=run_id)
    trashed = all_changes.filter(action=Action.TRASH, table__owner=user_id).values("table")
    changes = all_changes.filter(Q(table__in=readable_tables(user_id)) | Q(table__in=trashed))
    own = Run.objects.filter(pk=run_id, owner=user_id)
    if not (own.exists() or changes.filter(user=user_id).exists()):
        changes = changes.filter(table__owner=user_id)
        if not changes.exists():
            raise Refusal("not_found")
    if runs.is_going(run_id):
        raise Refusal("run_active")
    return undo(user_id, changes, Q(run=run_id))


def undo(user_id: int, changes: QuerySet[Change], own: Q) -> Undone:
    """What is not `own` counts as somebody else's work, and is left standing."""
    total = counted(changes)
    for table_id in list(changes.filter(action=Action.TRASH).values_list("table_id", flat=True)):
        trash.restore(user_id, table_id)
    for table_id in sorted(set(changes.values_list("table_id", flat=True).distinct()))[::-1]:
        undo_table(user_id, table_id, changes.filter(table_id=table_id).order_by("-id"), own)
    kept = counted(changes)
    return Undone(undone=total - kept, kept=kept)


def counted(changes: QuerySet[Change]) -> int:
    """An inserted record is one change, with all its cells."""
    total = 0
    for table_id in set(changes.values_list("table_id", flat=True).distinct()):
        total += without_inserted_cells(changes.filter(table_id=table_id)).count()
    return total


def without_inserted_cells(changes: QuerySet[Change]) -> QuerySet[Change]:
    inserted = changes.filter(action=Action.INSERT).order_by().values("record")
    return changes.exclude(action=Action.WRITE, record__in=inserted)


def undo_table(user_id: int, table_id: str, changes: QuerySet[Change], own: Q) -> None:
    with editing(user_id, table_id) as sheet:
        made = changes.filter(action=Action.CREATE, overwritten=False).first()
        if made and sheet.role == "owner" and is_alone(sheet, made, own):
            sheet.table.delete()
            sheet.schema.tables, sheet.schema.fields = {}, {}  # out of date, and not to be saved
            return
    ids = list(
        without_inserted_cells(changes).filter(overwritten=False).values_list("pk", "action")
    )
    # Neighbours of one kind are undone together.
    start = 0
    for end in range(1, len(ids) + 1):
        if end == len(ids) or ids[end][1] != ids[start][1] or end - start == AT_ONCE:
            with editing(user_id, table_id) as sheet:
                batch = changes.filter(pk__in=[key for key, _action in ids[start:end]])
                done = UNDOERS[ids[start][1]](sheet, list(batch.filter(overwritten=False)), own)
                Change.objects.filter(pk__in=[change.pk for change in done]).delete()
            start = end
            rows.give_way()


def by_others(sheet: Sheet, change: Change, own: Q) -> QuerySet[Change]:
    return standing(sheet.table).filter(pk__gt=change.pk).exclude(own)


def is_alone(sheet: Sheet, made: Change, own: Q) -> bool:
    """Whether no other run has written to the table, and no other table draws on it."""
    keys = [field.pk for field in sheet.all_fields]
    drawing = any(field.table_id != sheet.table.pk for field in sheet.schema.downstream(keys))
    return not (drawing or by_others(sheet, made, own).exists())


def undo_writes(sheet: Sheet, changes: Sequence[Change], own: Q) -> list[Change]:
    ids = {change.record for change in changes}
    there = rows.versions(sheet.table, sql.among(ids))
    written = {change.field_id for change in changes}
    cells = {f: read_cells(sheet, f, there) for f in sheet.fields if f.pk in written and f.writable}
    writes = standing(sheet.table).filter(record__in=ids, action=Action.WRITE).order_by("id")
    stacks: dict[tuple[int, str | None], list[Change]] = {}
    for each in writes:
        stacks.setdefault((each.record, each.field_id), []).append(each)
    edits, done = Edits(), []
    for change in changes:
        stack, field = (
            stacks[change.record, change.field_id],
            sheet.names.get(change.field_id or ""),
        )
        at = stack.index(change)
        if later := stack[at + 1 :]:
            # The cell shows a later run's value. Undoing that one will now go back further.
            if later[0].before != change.after:
                continue
            later[0].before = change.before
            later[0].save(update_fields=["before"])
        elif field in cells and change.record in there:
            if snapshot(field, cells[field][change.record]) != change.after:
                continue
            edits.cells[field][change.record] = cells[field][change.record] = Cell(
                *change.before[:2]
            )
        else:
            continue
        done.append(stack.pop(at))
    edits.write(sheet)
    return done


def undo_inserts(sheet: Sheet, changes: Sequence[Change], own: Q) -> list[Change]:
    around = Change.objects.filter(table=sheet.table, record__in=[c.record for c in changes])
    built_on = set(around.exclude(own).values_list("record", flat=True))
    done = [change for change in changes if change.record not in built_on]
    Edits(deleted=[change.record for change in done]).write(sheet)
    around.exclude(record__in=built_on).delete()
    return done


def undo_deletes(sheet: Sheet, changes: Sequence[Change], own: Q) -> list[Change]:
    edits, done = Edits(), []
    there = rows.versions(sheet.table, sql.among(change.record for change in changes))
    for change in changes:
        held = {
            sheet.names[k]: cell for k, cell in change.before["cells"].items() if k in sheet.names
        }
        if change.record not in there and all(f.slot == cell[2] for f, cell in held.items()):
            edits.inserted.append(change.record)
            for field, cell in held.items():
                edits.cells[field][change.record] = Cell(*cell[:2])
            done.append(change)
    edits.write(sheet)
    # Above any version that a reader can have seen.
    version = max((change.before["version"] for change in done), default=0) + 1
    rows.set_versions(sheet.table.store, edits.inserted, version)
    return done


def undo_added_fields(sheet: Sheet, changes: Sequence[Change], own: Q) -> list[Change]:
    done = []
    for change in changes:
        if not (field := sheet.names.get(change.field_id or "")):
            continue
        needed = any(field.pk in each.inputs for each in sheet.schema.fields.values())
        if not (needed or by_others(sheet, change, own).filter(field=field).exists()):
            changing.remove(sheet, field)
            done.append(change)
    return done


def undo_altered_fields(sheet: Sheet, changes: Sequence[Change], own: Q) -> list[Change]:
    done = []
    for change in changes:
        if runs.is_going(sheet.table.loader):  # the one before is being converted back
            break
        try:
            with transaction.atomic():
                changing.take_back(sheet, change.field_id or "")
        except Refusal as refusal:
            if refusal.code not in ("name_taken", "nothing_to_undo", "not_found"):
                raise
        else:
            done.append(change)
    return done


def undo_loads(sheet: Sheet, changes: Sequence[Change], own: Q) -> list[Change]:
    for change in changes:
        if change.after == sheet.table.last_slot and not by_others(sheet, change, own).exists():
            for name, value in change.before.items():
                setattr(sheet.table, name, value)
            outdate_table(sheet.schema, sheet.table.pk)
            return [change]
    return []


UNDOERS: dict[str, Callable[[Sheet, Sequence[Change], Q], list[Change]]] = {
    Action.WRITE.value: undo_writes,
    Action.INSERT.value: undo_inserts,
    Action.DELETE.value: undo_deletes,
    Action.ADD_FIELD.value: undo_added_fields,
    Action.ALTER_FIELD.value: undo_altered_fields,
    Action.LOAD.value: undo_loads,
    Action.CREATE.value: lambda sheet, changes, own: [],
}
