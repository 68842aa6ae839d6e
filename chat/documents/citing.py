"""Shows passages of documents to the model, as sources that it can cite."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote

from chat.documents.models import Document
from chat.engine.quoting import tagged
from chat.protocol import Source
from chat.runs import store
from chat.tools.tool import Output, Principal
from chat.web.numbering import advice, numbers_for


class Quote(NamedTuple):
    document: Document
    page: int
    text: str

    @property
    def place(self) -> str:
        return f"{self.document.pk}/{self.page}"


def address(document: Document, user_id: int) -> str:
    """Empty for a collection that is only lent, whose files stay its owner's."""
    if not (collection := document.collection):
        return f"/api/conversations/{document.conversation_id}/files/{quote(document.name)}"
    is_own = collection.owner_id == user_id
    return f"/api/collections/{collection.pk}/documents/{document.pk}" if is_own else ""


async def cited(principal: Principal | None, quotes: Sequence[Quote], note: str) -> Output:
    assert principal, "documents are read only in a user's run"
    numbers = await store.insist(numbers_for, principal.run_id, [each.place for each in quotes])
    parts, pages = list[str](), defaultdict[int, list[Quote]](list)
    for number, each in zip(numbers, quotes, strict=True):
        text = f"[{number}] {each.text.strip()}"
        parts.append(tagged("passage", text, document=each.document, page=each.page))
        pages[number].append(each)
    sources = [
        Source(
            url=address(first.document, principal.user_id),
            title=first.document.name,
            number=number,
            page=first.page,
            quote="\n\n".join(each.text.strip() for each in (first, *others)),
        )
        for number, (first, *others) in pages.items()
    ]
    return Output("\n".join([*parts, advice(numbers[0]), note]).strip(), sources=sources)
