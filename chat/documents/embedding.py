"""Gives a document's passages their vectors, a batch at a time, going on from where it was."""

import asyncio
from array import array
from collections.abc import Sequence

from django.db import transaction

from chat.documents.models import Document, Passage, Sketch, Vector
from chat.documents.storing import locked
from chat.llm.embeddings import vectors_of
from chat.llm.gateway import Gateway
from chat.llm.model import Model
from chat.runs import store

BATCH = 64


async def embed(gateway: Gateway, path: str, model: Model, document: Document) -> None:
    """Raises `ModelError`. What was embedded until then is kept."""
    while (batch := await store.insist(next_batch, document, model.id))[1]:
        start, texts = batch
        vectors = await vectors_of(gateway, path, model, [text.strip() or "." for text in texts])
        signs = await asyncio.to_thread(b"".join, map(signs_of, vectors))
        await store.insist(keep, document, model.id, start, vectors, signs)


def signs_of(vector: "array[float]") -> bytes:
    bits = "".join(["1" if number > 0 else "0" for number in vector])
    return int(bits, 2).to_bytes((len(vector) + 7) // 8)


def next_batch(document: Document, model_id: str) -> tuple[int, list[str]]:
    same = Document.objects.filter(pk=document.pk, embedder=model_id)
    start = same.values_list("embedded", flat=True).first() or 0
    passages = Passage.objects.filter(document=document, position__gte=start).order_by("position")
    return start, list(passages.values_list("text", flat=True)[:BATCH])


@transaction.atomic
def keep(
    document: Document, model_id: str, start: int, vectors: Sequence["array[float]"], signs: bytes
) -> None:
    if not (now := locked(document)):
        return
    if (now.embedder, now.dimensions) != (model_id, len(vectors[0])):
        now.vector_set.all().delete()
        now.sketch_set.all().delete()
        now.embedder, now.dimensions, now.embedded = model_id, len(vectors[0]), 0
    if now.embedded == start:  # or else another runner was quicker
        Vector.objects.bulk_create(
            Vector(document=now, position=position, numbers=vector.tobytes())
            for position, vector in enumerate(vectors, start)
        )
        Sketch.objects.create(document=now, position=start, signs=signs)
        now.embedded += len(vectors)
    now.save(update_fields=["embedder", "dimensions", "embedded"])
