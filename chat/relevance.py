"""How well a text fits a query, for passages of documents, memories, tools and skills alike."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import Stemmer

from chat.words import LONGEST_WORD, SPACED_WORD, STRETCH, UNSPACED

ACCENTS = re.compile("[\u0300-\u036f]")
# A PDF breaks its lines inside Chinese words, and some space out every character.
GAP = re.compile(rf"(?<=[{UNSPACED}])[ \n](?=[{UNSPACED}])")
# A short text says a thing only one way, so "allergies" must find "allergic".
ROOT = 5


def terms_in(text: str) -> list[str]:
    """Words by their English stems. Where there are no spaces, each character and each pair.

    Documents are stored under these, so a change needs them indexed again.
    """
    bare = ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    folded = GAP.sub("", unicodedata.normalize("NFC", bare).casefold())
    words = [word[:LONGEST_WORD] for word in SPACED_WORD.findall(folded)]
    terms: list[str] = Stemmer.Stemmer("english", 0).stemWords(words)
    for stretch in STRETCH.findall(folded):
        terms += [*stretch, *(stretch[at : at + 2] for at in range(len(stretch) - 1))]
    return terms


def rarity(holders: int, total: int) -> float:
    """BM25's: a term counts for more the fewer texts hold it."""
    return math.log(1 + (max(total - holders, 0) + 0.5) / (holders + 0.5))


def scores(texts: Sequence[str], query: str) -> list[float]:
    """For texts that are short and few enough to need no index. No shared term scores 0."""
    wanted = {term[:ROOT] for term in terms_in(query)}
    shared = [wanted & {term[:ROOT] for term in terms_in(text)} for text in texts]
    holders = Counter(term for terms in shared for term in terms)
    return [math.fsum(rarity(holders[term], len(texts)) for term in terms) for terms in shared]


def best_first(points: Sequence[float]) -> list[int]:
    """The positions of those above 0. Equals keep their order."""
    return sorted((at for at, each in enumerate(points) if each), key=lambda at: -points[at])
