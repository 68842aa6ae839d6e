"""Cuts a file into passages and indexes them. It runs in a confined process."""

import json
from array import array
from collections import Counter, defaultdict
from typing import NamedTuple

from chat.documents.formats.base import Page
from chat.documents.postings import LEVELS, shard_of
from chat.documents.splitting import split
from chat.relevance import terms_in

# In bytes, which hold about as much in Chinese as in English.
PASSAGE_SIZE = 900
# BM25's usual parameters.
SATURATION, LENGTH_EFFECT = 1.2, 0.75


class Analysis(NamedTuple):
    """Each passage comes with its page's number. A shard is JSON: terms and their postings."""

    pages: int
    scanned: list[int]
    passages: list[tuple[int, str]]
    shards: list[tuple[int, str]]


def analyse(content: bytes) -> bytes:
    from chat.documents.formats.detect import read

    return read(content, analysis_of)


def analysis_of(pages: list[Page]) -> Analysis:
    passages = [
        (number, passage)
        for number, (text, _) in enumerate(pages, 1)
        if text
        for passage in split(text, PASSAGE_SIZE * len(text) // len(text.encode()))
    ]
    postings = defaultdict[str, "array[int]"](lambda: array("I"))
    for position, (_, passage) in enumerate(passages):
        length = 1 - LENGTH_EFFECT + LENGTH_EFFECT * len(passage.encode()) / PASSAGE_SIZE
        for term, count in Counter(terms_in(passage)).items():
            weight = int(LEVELS * count / (count + SATURATION * length))
            postings[term].append(position * LEVELS + weight)
    shards = defaultdict[int, dict[str, "array[int]"]](dict)
    for term, held in postings.items():
        shards[shard_of(term)][term] = held
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=list).encode
    scanned = [number for number, page in enumerate(pages, 1) if page.scanned]
    return Analysis(len(pages), scanned, passages, [(n, encode(s)) for n, s in shards.items()])
