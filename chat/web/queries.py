"""Whether a query could tell the search service something private."""

import asyncio
import re
from collections.abc import Iterable

from django.utils import timezone

from chat.memory import keeping
from chat.relevance import terms_in
from chat.runs import store
from chat.tools.exposure import Exposure
from chat.web.mentions import carries_address
from chat.words import STRETCH

# What may be data in disguise.
CODE = re.compile(r"\d{5}|\d[a-z]+\d|\w{20}")
# Models add these to a query by themselves.
FILLING = """a an and at best by compare current for from guide how in is latest new news now of
official on or recent the to today top versus vs what with 最新 最近 今天 官方 官网 新闻 对比"""


async def gives_away(arguments: dict[str, object], exposure: Exposure) -> bool:
    """Words that the user wrote, or that a search gave, are no secret.

    Memory is short enough to compare with. Of documents and tables, any other word may be a part.
    """
    year = str(timezone.localdate().year)
    known = await terms_of([FILLING, year, *exposure.trusted, *exposure.public])
    new = unknown(str(arguments["query"]), known)
    if exposure.risky and await carries_address(arguments, exposure):
        return True
    if not exposure.only_memory or (exposure.risky and any(map(CODE.search, new))):
        return bool(new)
    return bool(new & await terms_of(await store.insist(keeping.everything_of, exposure.user_id)))


async def terms_of(texts: Iterable[str]) -> set[str]:
    return set(await asyncio.to_thread(terms_in, "\n\n".join(texts)))


def unknown(query: str, known: set[str]) -> set[str]:
    """Where there are no spaces, a pair that only joins two known words is not new."""
    terms = {term for word in query.split() for term in terms_in(word)}
    unspaced = {term for term in terms if STRETCH.fullmatch(term)}
    pairs = {term for term in unspaced if len(term) == 2}
    covered = set("".join(pairs & known))
    lone = unspaced - pairs - set("".join(pairs))
    return ((terms - unspaced) | lone | {pair for pair in pairs if set(pair) - covered}) - known
