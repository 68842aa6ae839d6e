"""The tools that search and read a conversation's documents and an agent's collections."""

import contextlib
from collections.abc import Sequence
from pathlib import PurePath
from typing import Annotated

from django.db.models import Q
from pydantic import Field

from chat.documents import attached
from chat.documents.citing import Quote, cited
from chat.documents.equipping import READS, collections_in, loans_of
from chat.documents.models import Collection, Document
from chat.documents.searching import search
from chat.durable import Scope
from chat.engine.agent import Agent
from chat.engine.quoting import shorten
from chat.llm.messages import estimate_tokens
from chat.models import Run
from chat.protocol import ToolCall, ToolResult
from chat.protocol.team import Fallback
from chat.runs import store
from chat.tools.tool import Output, ToolError, Use
from chat.tools.workspace import NoSuchFile

PASSAGES, RESULT_TOKENS, TAG_TOKENS, LISTED = 8, 2400, 18, 30

Name = Annotated[str, Field(max_length=1000)]


async def search_documents(
    use: Use, query: Annotated[str, Field(min_length=1)], document: Name = ""
) -> Output:
    """Find passages in the user's documents, with their pages. Use words that the text is likely
    to hold, in its language. `document` limits the search to one."""
    if document:
        own, collections = [await find(use, document)], []
    else:
        own, collections = await all_attached(use), collections_in(loans_of(use.agent))
    return await result_of(use.scope, use.agent, query, collections, own)


async def read_document(use: Use, document: Name, page: Annotated[int, Field(ge=1)] = 1) -> Output:
    """Read a PDF, Word, PowerPoint or text document from `page` on, a few pages at a time."""
    found = await find(use, document)
    if page > found.pages:
        raise ToolError(f"{found} has {found.pages} pages.")
    pages, last = await store.insist(
        attached.pages_from, found, page, use.agent.workspace.page_size
    )
    more = f" For more, call read_document with page {last + 1}." if last < found.pages else ""
    note = f"[Pages {page} to {last} of {found.pages}.{more}]"
    quotes = [Quote(found, *each) for each in pages.items()]
    return await cited(use.principal, quotes, note) if quotes else Output(note)


async def recorded_search(
    scope: Scope, agent: Agent, collections: Sequence[Collection], query: str
) -> str:
    """It is logged like a call, so the user sees what the model saw, and it counts as exposure."""
    if (result := scope.recall(ToolResult)) is None:
        found = await result_of(scope, agent, query, collections)
        arguments = {"query": shorten(query, 100)}
        call = ToolCall(call_id=scope.path, name=search_documents.__name__, arguments=arguments)
        result = ToolResult(
            call_id=scope.path,
            ok=True,
            content=found.text,
            sources=list(found.sources),
            reads=list(READS),
        )
        await scope.record(result, [(scope.path, call), (scope.path, result)])
    return result.content


async def result_of(
    scope: Scope,
    agent: Agent,
    query: str,
    collections: Sequence[Collection],
    own: Sequence[Document] = (),
) -> Output:
    documents = Document.objects.filter(
        Q(collection__in=collections) | Q(pk__in=[document.pk for document in own])
    )
    unembedded = [document for document in own if document.conversation_id]
    found = await search(agent.gateway, scope.path, documents, query, PASSAGES, unembedded)
    if shortfall := " ".join(found.shortfalls):
        await scope.announce("shortfall", Fallback(code="lesser_search", message=shortfall))
    room, quotes = min(RESULT_TOKENS, agent.model.prompt_room // 4), list[Quote]()
    for passage in found.passages:
        room -= estimate_tokens(f"{passage.document}{passage.text}".encode()) + TAG_TOKENS
        if room >= 0 or not quotes:
            quotes.append(Quote(passage.document, passage.page, passage.text))
    if quotes:
        return await cited(agent.principal, quotes, shortfall)
    known = await listing(collections, own)
    return Output(f"Nothing matches. Try other words. {known}\n{shortfall}".strip())


async def conversation_of(use: Use) -> str | None:
    run = Run.objects.filter(pk=use.principal.run_id)
    return await store.insist(run.values_list("conversation_id", flat=True).first)


async def all_attached(use: Use) -> list[Document]:
    """Those that were attached or have been read, as they are now."""
    found = list[Document]()
    if conversation_id := await conversation_of(use):
        known = Document.objects.filter(conversation_id=conversation_id, pages__gt=0)
        for name in await store.insist(lambda: sorted(known.values_list("name", flat=True))):
            with contextlib.suppress(ToolError):  # it is gone, or no longer a document
                found.append(
                    await attached.in_workspace(conversation_id, use.agent.workspace, name)
                )
    return found


async def find(use: Use, name: str) -> Document:
    if conversation_id := await conversation_of(use):
        with contextlib.suppress(NoSuchFile):
            return await attached.in_workspace(conversation_id, use.agent.workspace, name)
    collections = collections_in(loans_of(use.agent))
    namesakes = await readable(collections, Q(name=PurePath(name).name))
    match [each for each in namesakes if str(each) == name] or namesakes:
        case [document]:
            return document
        case []:
            known = await listing(collections, await all_attached(use))
            raise ToolError(f"There is no readable document {name}. {known}")
    raise ToolError(f"Say which you mean: {', '.join(map(str, namesakes))}.")


async def readable(collections: Sequence[Collection], *conditions: Q) -> list[Document]:
    held = Document.objects.filter(*conditions, collection__in=collections, pages__gt=0)
    return await store.insist(
        lambda: list(held.select_related("collection").order_by("id")[:LISTED])
    )


async def listing(collections: Sequence[Collection], own: Sequence[Document]) -> str:
    names = ", ".join(map(str, [*own, *await readable(collections)]))
    return f"The documents include: {names}." if names else "There are no documents."
