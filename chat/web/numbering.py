"""Gives each page, of the web or of a document, one number for the whole conversation."""

import hashlib
from collections.abc import Sequence

from django.db import transaction
from django.db.models import Max

from chat.models import Run
from chat.web.models import Citation


@transaction.atomic
def numbers_for(run_id: str, urls: Sequence[str]) -> list[int]:
    """Asking again gives the same numbers, so neither a replay nor a parallel call changes one."""
    run = Run.objects.select_for_update().only("conversation_id").get(pk=run_id)
    thread = run.conversation_id or run.pk
    known = Citation.objects.filter(thread=thread)
    digests = [hashlib.sha256(url.partition("#")[0].encode()).hexdigest() for url in urls]
    numbers = dict(known.filter(digest__in=digests).values_list("digest", "number"))
    last = known.aggregate(last=Max("number"))["last"] or 0
    unknown = dict.fromkeys(digest for digest in digests if digest not in numbers)
    new = {digest: number for number, digest in enumerate(unknown, last + 1)}
    Citation.objects.bulk_create(
        Citation(thread=thread, number=number, run=run, digest=digest)
        for digest, number in new.items()
    )
    return [(numbers | new)[digest] for digest in digests]


def carry_over(earlier_id: str, run_id: str) -> None:
    """For a run without a conversation that goes on from another."""
    Citation.objects.bulk_create(
        (
            Citation(thread=run_id, number=each.number, run_id=run_id, digest=each.digest)
            for each in Citation.objects.filter(thread=earlier_id)
        ),
        ignore_conflicts=True,
    )


def advice(number: int | None) -> str:
    return f"In your answer, put a source's number after each fact from it, like [{number}]."
