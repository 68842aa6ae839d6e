"""Writes the audit log. It names what was touched, and never copies a secret or a user's text."""

from collections import deque
from collections.abc import Sequence
from functools import cache
from typing import Protocol, TypeAlias

from django.db.models import Model, QuerySet

from chat.audit.models import Action, Entry

MOST_IDS = 1000

Subject: TypeAlias = "Model | QuerySet[Model] | None"


class Actor(Protocol):
    def get_username(self) -> str: ...


@cache
def owner_path(model: type[Model]) -> str | None:
    """The lookup from a row to its `owner`, such as `run__owner`. None if rows are nobody's."""
    ways, seen = deque([(model, "")]), {model}
    while ways:
        step, prefix = ways.popleft()
        for link in sorted(step._meta.fields, key=lambda field: field.null):
            if not isinstance(target := link.related_model, type):
                continue
            if link.name == "owner":
                return f"{prefix}owner"
            if target not in seen:
                seen.add(target)
                ways.append((target, f"{prefix}{link.name}__"))
    return None


def owners_of(rows: QuerySet[Model]) -> list[str]:
    if (path := owner_path(rows.model)) is None:
        return []
    names = rows.order_by().values_list(f"{path}__username", flat=True).distinct()
    return sorted(filter(None, names))


def describe(actor: Actor | None, action: str, subject: Subject, detail: object = "") -> Entry:
    entry = Entry(actor=actor.get_username() if actor else "", action=Action(action))
    entry.detail = str(detail)
    if isinstance(subject, Model):
        model = subject._meta.model  # `request.user` is a lazy stand-in
        entry.kind, entry.object_id = model._meta.label_lower, str(subject.pk)
        entry.name = "" if owner_path(model) else str(subject)[:200]
        entry.owners = ", ".join(owners_of(model._default_manager.filter(pk=subject.pk)))
    elif subject is not None:
        ids = [str(pk) for pk in subject.values_list("pk", flat=True)[: MOST_IDS + 1]]
        if len(ids) > MOST_IDS:
            ids[-1] = f"… ({subject.count()})"
        entry.kind, entry.owners = subject.model._meta.label_lower, ", ".join(owners_of(subject))
        entry.detail = f"{entry.detail}\n{', '.join(ids)}"
    return entry


def record(actor: Actor | None, action: str, subject: Subject = None, detail: object = "") -> None:
    """Call it before deleting the subject. With no actor, the system itself acted."""
    describe(actor, action, subject, detail).save()


def record_reading(reader: Actor, rows: Sequence[Model], action: str = Action.READ) -> None:
    """Records nothing if the rows are all the reader's own, or nobody's."""
    if rows and (path := owner_path(type(rows[0]))):
        shown = type(rows[0])._default_manager.filter(pk__in=[row.pk for row in rows])
        others = shown.exclude(**{f"{path}__username": reader.get_username()})
        if others.exists():
            record(reader, action, rows[0] if len(rows) == 1 else others)
