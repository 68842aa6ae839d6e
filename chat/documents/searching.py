"""Searches by words and, where there are vectors, by meaning. It says when it falls short."""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

from channels.db import database_sync_to_async
from django.db.models import F, QuerySet
from django.utils.translation import gettext as _

from chat import catalog
from chat.documents import ranking
from chat.documents.embedding import embed
from chat.documents.models import Document, Passage
from chat.documents.ranking import Meaning
from chat.engine.quoting import shorten
from chat.errors import Refusal, explain
from chat.llm.embeddings import vectors_of
from chat.llm.errors import ModelError
from chat.llm.gateway import Gateway
from chat.runs import store

QUERY_TOKENS = 400
EMBEDDING_SECONDS = 40


class Found(NamedTuple):
    """`shortfalls` are sentences for the user."""

    passages: list[Passage]
    shortfalls: list[str]


async def search(
    gateway: Gateway,
    path: str,
    documents: QuerySet[Document],
    query: str,
    count: int,
    attached: Sequence[Document] = (),
) -> Found:
    """Those `attached` to a conversation get their vectors only now, when they are needed."""
    meaning, shortfalls, query = None, [], shorten(query, QUERY_TOKENS)
    try:
        if query.strip() and (model := await store.insist(catalog.embedding_model)):
            async with asyncio.timeout(EMBEDDING_SECONDS):
                meaning = Meaning(model.id, *await vectors_of(gateway, path, model, [query]))
                for document in attached:
                    await embed(gateway, path, model, document)
    except (ModelError, Refusal, TimeoutError) as error:
        cause = explain("provider_stalled" if isinstance(error, TimeoutError) else error.code)
        shortfalls.append(_("Documents were searched by their words alone. %s") % cause)
    # Not on the store's thread, which every chat waits for.
    looking = database_sync_to_async(look, thread_sensitive=False)
    found = await store.outlast(lambda: looking(documents, query, meaning, count))
    return Found(found.passages, [*shortfalls, *found.shortfalls])


def look(documents: QuerySet[Document], query: str, meaning: Meaning | None, count: int) -> Found:
    ready, shortfalls = documents.filter(pages__gt=0), []
    if waiting := documents.filter(pages=0, problem="").count():
        shortfalls.append(_("Documents that are not indexed yet were left out: %d.") % waiting)
    if meaning:
        same = ready.filter(embedder=meaning.model_id)
        # The provider now serves another model under that name.
        if (stale := same.exclude(dimensions=len(meaning.vector))).exists():
            stale.update(embedder="")
        if lacking := ready.count() - same.filter(embedded=F("passages")).count():
            message = _("Documents with no embeddings yet were searched by their words alone: %d.")
            shortfalls.append(message % lacking)
    return Found(ranking.best(ready, query, meaning, count), shortfalls)
