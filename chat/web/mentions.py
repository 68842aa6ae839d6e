"""Whether an address stands in a text, whole: the start of one can name another host."""

import re
from collections.abc import Iterable, Iterator

from chat.tools.exposure import Exposure
from chat.tools.tool import ToolError
from chat.web.addresses import web_url

WORD = re.compile(r'[^\s<>"\u3000-\u303f\uff00-\uffef]+')
ASCII_RUN = re.compile(r"[!-~]+")
AROUND = "([*`'.,;:!?])"
# A scheme, or a host and more. A host alone cannot be told from the name of a file.
ADDRESS = re.compile(
    r"://|\w\.(?:[^\W\d_]{2,63}|xn--[\w-]{1,59}|\d{1,3}\.\d{1,3})\.?(?::\d{1,5})?[/?]\S"
)
ADDRESS_NAME = re.compile(r"(?:url|uri|href|link|host|hostname|domain|site)s?$", re.IGNORECASE)


async def carries_address(arguments: dict[str, object], exposure: Exposure) -> bool:
    """A tool that only reads may still fetch what it is given, and so carry data out."""
    return not all(is_mentioned(each, exposure.trusted) for each in set(fetchable(arguments)))


def fetchable(value: object, name: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from fetchable(inner, key)
    elif isinstance(value, list):
        for inner in value:
            yield from fetchable(inner, name)
    elif isinstance(value, str) and value.strip():
        # Clients send what follows a space, too, as a part of the address.
        if ADDRESS_NAME.search(name) or value.lstrip().lower().startswith(("http://", "https://")):
            yield value
        else:
            words = filter(ADDRESS.search, value.split())
            yield from (word.removeprefix("site:").strip(AROUND) for word in words)


def is_mentioned(address: str, texts: Iterable[str]) -> bool:
    if not (wanted := place(address)):  # such as file:///notes, for an MCP tool
        return any(address == word.strip(AROUND) for text in texts for word in WORD.findall(text))
    url = web_url(address)
    host = re.compile("|".join(re.escape(each or "") for each in (url.host, url.raw_host)), re.I)
    words = {word for text in texts for word in WORD.findall(text) if host.search(word)}
    return any(place(each) == wanted for word in words for each in addresses_in(word))


def addresses_in(word: str) -> Iterator[str]:
    # Chinese puts no space around an address.
    for part in {word, *ASCII_RUN.findall(word)}:
        start = part[found.start() :] if (found := re.search("https?://", part)) else part
        yield from {start, start.strip(AROUND), start.partition("#")[0]}


def place(address: str) -> tuple[object, ...] | None:
    """All that the owner of an address would learn from it."""
    try:
        url = web_url(address)
    except ToolError:
        return None
    site = url.origin().with_scheme("https")
    return site, url.user, url.password, url.path.removesuffix("/"), url.query, url.fragment
