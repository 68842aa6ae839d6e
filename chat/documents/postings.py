"""How the index of a document's terms is stored."""

import json
import zlib

SHARDS = 256
# A posting is one number: a passage's position times this, plus the term's weight there.
LEVELS = 32


def shard_of(term: str) -> int:
    return zlib.crc32(term.encode()) % SHARDS


def postings_in(shard: str, term: str) -> list[int]:
    """Parsing the whole shard would take most of a search's time. No term needs escaping."""
    start = shard.find(key := f'"{term}":')
    return json.JSONDecoder().raw_decode(shard, start + len(key))[0] if start >= 0 else []
