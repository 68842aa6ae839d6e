"""Reads and changes one user's memories and instructions."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from chat.errors import Refusal
from chat.memory.models import Instructions, Memory
from chat.runs.recent import Recent

MOST_MEMORIES = 1000


def look_up_owners() -> frozenset[int]:
    ids = Memory.objects.values_list("owner_id").union(Instructions.objects.values_list("owner_id"))
    return frozenset(owner_id for (owner_id,) in ids)


# Those who have anything here. Nobody else's runs ask the database.
owners = Recent(look_up_owners)


def memories_of(owner_id: int) -> QuerySet[Memory]:
    return Memory.objects.filter(owner_id=owner_id).order_by("-id")


def instructions_of(owner_id: int) -> str:
    found = Instructions.objects.filter(owner_id=owner_id).values_list("text", flat=True)
    return found.first() or ""


def everything_of(owner_id: int) -> list[str]:
    return [instructions_of(owner_id), *memories_of(owner_id).values_list("text", flat=True)]


@transaction.atomic
def add(owner_id: int, text: str) -> Memory:
    """The same text is kept once, so it does no harm to repeat this."""
    mine = memories_of(owner_id)
    if same := mine.filter(text=text).first():
        return same
    if mine.count() >= MOST_MEMORIES:
        message = _("Memory is full, at %(most)d entries. Delete some first.")
        raise Refusal("invalid_request", message % {"most": MOST_MEMORIES})
    transaction.on_commit(owners.forget)
    return Memory.objects.create(owner_id=owner_id, text=text)


def instruct(owner_id: int, text: str) -> None:
    if text:
        Instructions.objects.update_or_create({"text": text}, owner_id=owner_id)
    else:
        Instructions.objects.filter(owner_id=owner_id).delete()
    transaction.on_commit(owners.forget)
