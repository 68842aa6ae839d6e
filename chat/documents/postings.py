"""How the index of a document's terms is stored."""

import zlib

SHARDS = 256
# A posting is one number: a passage's position times this, plus the term's weight there.
LEVELS = 32


def shard_of(term: str) -> int:
    return zlib.crc32(term.encode()) % SHARDS
