"""The documents in a conversation's workspace, read once for each version of a file."""

import asyncio
import hashlib
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import PurePath
from typing import cast

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _

from chat import catalog
from chat.api.schemas import FileInfo
from chat.documents.formats.base import Code
from chat.documents.models import Document, Passage
from chat.documents.problems import PROBLEMS, ranges
from chat.documents.prompts import document_prompt
from chat.documents.reading import Unreadable, marked
from chat.documents.storing import store_text
from chat.durable import Scope
from chat.engine.quoting import tagged
from chat.files import PICTURES, SPREADSHEETS
from chat.llm.messages import estimate_tokens
from chat.models import Conversation, Run
from chat.models.conversations import upload_path
from chat.protocol.team import Fallback
from chat.runs import store
from chat.tools.tool import ToolError
from chat.tools.workspace import Workspace

# For all the files of one message together.
PROMPT_TOKENS = 8000
OPENING_TOKENS = 200
# The characters around a page that say which it is, besides its document's name.
LABEL = 110
# Any other file that is not text, such as an archive, may well be meant for a tool.
MEANT_TO_BE_READ = (".doc", ".docx", ".ppt", ".pptx", ".rtf", ".odt", ".odp", ".pages", ".epub")


async def receive(run: Run, scope: Scope, file: FileInfo) -> str:
    """A short document's text, or how to read a long one."""
    suffix = PurePath(file.name).suffix.lower()
    if suffix in (*PICTURES, *SPREADSHEETS) or not run.conversation_id:
        return ""
    content = await asyncio.to_thread(upload_path(file.id).read_bytes)
    try:
        document = await stored(run.conversation_id, file.name, content)
    except Unreadable as error:
        if error.code == "unsupported" and suffix not in MEANT_TO_BE_READ:
            return ""
        said = {"name": file.name, "problem": PROBLEMS[error.code]}
        await warn(scope, _("%(name)s could not be read. %(problem)s") % said)
        return document_prompt("unreadable", reason=error)
    if document.scanned:
        message = _("In %(name)s, these pages are pictures and could not be read: %(pages)s.")
        await warn(scope, message % {"name": file.name, "pages": ranges(document.scanned)})
    model = await store.insist(catalog.resolve, run.model, any_id=run.from_environment)
    room = min(PROMPT_TOKENS, model.prompt_room // 3) // len(run.attachments)
    pages, last = await store.insist(pages_from, document, 1, room * 3)
    text = "\n\n".join(marked(*page) for page in pages.items())
    about = {"name": file.name, "pages": document.pages, "scanned": ranges(document.scanned)}
    if last == document.pages and estimate_tokens(text.encode()) <= room:
        return tagged("document", text, **about)
    opening = tagged("opening", text, min(room, OPENING_TOKENS), **about)
    return document_prompt("long", opening=opening)


async def warn(scope: Scope, message: str) -> None:
    await scope.announce("unread", Fallback(code="unread", message=message))


async def in_workspace(conversation_id: str, workspace: Workspace, path: str) -> Document:
    def read() -> bytes:
        with workspace.open(path) as file:
            return file.read(settings.MAX_FILE_SIZE + 1)

    if len(content := await asyncio.to_thread(read)) > settings.MAX_FILE_SIZE:
        raise Unreadable(path, "too_large")
    return await stored(conversation_id, "/".join(workspace.parts(path)), content)


async def stored(conversation_id: str, name: str, content: bytes) -> Document:
    digest = (await asyncio.to_thread(hashlib.sha256, content)).hexdigest()
    document = await store.insist(version, conversation_id, name, digest, len(content))
    if not document.pages and document.problem in ("", "too_slow"):
        await store_text(document, content)
    if not document.pages:
        raise Unreadable(name, cast(Code, document.problem))
    return document


@transaction.atomic
def version(conversation_id: str, name: str, digest: str, size: int) -> Document:
    """Other versions of the file are forgotten."""
    if not Conversation.objects.select_for_update(no_key=True).filter(pk=conversation_id).first():
        raise ToolError("The conversation has been deleted.")
    versions = Document.objects.filter(conversation_id=conversation_id, name=name)
    versions.exclude(digest=digest).delete()
    return versions.first() or versions.create(
        conversation_id=conversation_id, name=name, digest=digest, size=size
    )


def pages_from(document: Document, first: int, characters: int) -> tuple[dict[int, str], int]:
    """As many whole pages as fit, and at least one, with the number of the last."""
    passages = Passage.objects.filter(document=document, page__gte=first).order_by("position")
    taken = dict[int, str]()
    for number, text in joined(passages.values_list("page", "text").iterator(50)):
        characters -= len(text) + len(document.name) + LABEL
        if taken and characters < 0:
            return taken, number - 1
        taken[number] = text
    return taken, document.pages


def joined(passages: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    for number, page in groupby(passages, lambda passage: passage[0]):
        yield number, "".join(text for _, text in page)
