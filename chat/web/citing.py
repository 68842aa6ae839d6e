"""Shows pages of the web to the model, as sources that it can cite."""

from collections.abc import Sequence

from yarl import URL

from chat.engine.quoting import put, tagged
from chat.protocol import Source
from chat.runs import store
from chat.tools.tool import Output, Use
from chat.web.numbering import advice, numbers_for
from chat.web.reading import Page

LONGEST_TITLE = 200


async def cited(use: Use, pages: Sequence[Page], excerpts: bool = False) -> Output:
    pages = [page._replace(url=without_password(page.url)) for page in pages]
    numbers = await store.insist(numbers_for, use.principal.run_id, [page.url for page in pages])
    return shown(pages, numbers, excerpts)


def without_password(url: str) -> str:
    return str(URL(url, encoded=True).with_user(None))


def shown(pages: Sequence[Page], numbers: Sequence[int], excerpts: bool) -> Output:
    """The way to cite comes first, since the end of a long page is set aside."""
    sources = [
        Source(
            url=page.url,
            title=" ".join(page.title.split())[:LONGEST_TITLE],
            number=number,
            excerpt=excerpts,
        )
        for page, number in zip(pages, numbers, strict=True)
    ]
    quoted = (
        tagged("source", f"[{source.number}] {source.title}\n{source.url}\n{page.text}")
        for page, source in zip(pages, sources, strict=True)
    )
    how = advice(numbers[0])
    return Output(put(*quoted, how) if excerpts else put(how, *quoted), sources=sources)
