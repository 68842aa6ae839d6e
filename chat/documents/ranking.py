"""Scores passages for a query. The arithmetic is done here, so both databases rank alike."""

import heapq
import operator
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar

from django.db.models import Q, QuerySet

from chat.documents.embedding import signs_of
from chat.documents.models import Document, Part, Passage, Shard, Sketch, Vector
from chat.documents.postings import LEVELS, postings_in, shard_of
from chat.relevance import rarity, terms_in

# A document's id, and a passage's position in it.
Place = tuple[str, int]
Scores = dict[Place, float]
Kind = TypeVar("Kind", bound=Part)

MOST_TERMS = 200
BY_WORDS, BY_SIGNS = 50, 300


class Meaning(NamedTuple):
    """A query's vector, and the model that made it."""

    model_id: str
    vector: "array[float]"


def best(
    documents: QuerySet[Document], query: str, meaning: Meaning | None, count: int
) -> list[Passage]:
    scores = defaultdict(float, by_words(documents, query))
    if meaning:
        for place, score in by_meaning(documents, meaning, list(scores)).items():
            scores[place] += score
    places = heapq.nsmallest(count, scores, lambda place: (-scores[place], place))
    found = at(Passage.objects.select_related("document__collection"), places)
    return sorted(found, key=lambda passage: places.index((passage.document_id, passage.position)))


def by_words(documents: QuerySet[Document], query: str) -> Scores:
    """BM25, as a share of what a passage would score that held each of the terms once."""
    terms = list(dict.fromkeys(terms_in(query)))[:MOST_TERMS]
    wanted, postings = defaultdict(list), defaultdict(list)
    for term in terms:
        wanted[shard_of(term)].append(term)
    sizes = dict(documents.values_list("pk", "passages"))
    shards = Shard.objects.filter(document__in=documents, position__in=list(wanted))
    for document, number, text in shards.values_list("document", "position", "terms").iterator(50):
        for term in wanted[number]:
            # A document may have become ready since the sizes were read.
            if document in sizes and (held := postings_in(text, term)):
                postings[term].append((document, held))
    total, possible = sum(sizes.values()), 0.0
    scores = {document: [0.0] * size for document, size in sizes.items()}
    for term in terms:
        weight = rarity(sum(len(held) for _, held in postings[term]), total)
        possible += weight * LEVELS / 2
        for document, held in postings[term]:
            points = scores[document]
            for posting in held:
                points[posting // LEVELS] += weight * (posting % LEVELS)
    scored = (
        (-score, document, position)
        for document, points in scores.items()
        for position, score in enumerate(points)
        if score
    )
    kept = heapq.nsmallest(BY_WORDS, scored)
    return {(document, position): -score / possible for score, document, position in kept}


def by_meaning(documents: QuerySet[Document], meaning: Meaning, also: list[Place]) -> Scores:
    """From 0 to 1 among the candidates, since each model has its own range of cosines."""
    fitting = documents.filter(embedder=meaning.model_id, dimensions=len(meaning.vector))
    nearest = heapq.nsmallest(BY_SIGNS, distances(fitting, signs_of(meaning.vector)))
    places = {*also, *((document, position) for _, document, position in nearest)}
    vectors = at(Vector.objects.filter(document__in=fitting), places)
    cosines: Scores = {
        (document, position): sum(map(operator.mul, meaning.vector, array("f", bytes(numbers))))
        for document, position, numbers in vectors.values_list("document", "position", "numbers")
    }
    low, high = min(cosines.values(), default=0), max(cosines.values(), default=0)
    return {place: (cosine - low) / (high - low or 1) for place, cosine in cosines.items()}


def distances(documents: QuerySet[Document], signs: bytes) -> Iterator[tuple[int, str, int]]:
    """Vectors that point the same way agree in most of their signs."""
    wanted, width = int.from_bytes(signs), len(signs)
    sketches = Sketch.objects.filter(document__in=documents)
    for document, start, held in sketches.values_list("document", "position", "signs").iterator():
        for position, offset in enumerate(range(0, len(held), width), start):
            differing = int.from_bytes(held[offset : offset + width]) ^ wanted
            yield differing.bit_count(), document, position


def at(parts: QuerySet[Kind], places: Iterable[Place]) -> QuerySet[Kind]:
    positions = defaultdict(list)
    for document, position in places:
        positions[document].append(position)
    each = (Q(document=document, position__in=held) for document, held in positions.items())
    return parts.filter(Q(*each, _connector=Q.OR)) if positions else parts.none()
