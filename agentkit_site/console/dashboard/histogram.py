"""Times of model calls, kept so that percentiles can be taken over any days, users and models.

A histogram is one integer, with 32 bits for each bucket's count, so adding two is one `+`.
"""

import bisect
import itertools
import math
import struct

SHORTEST, GROWTH = 0.01, 1.1
COUNT = struct.Struct("<I")


def of(seconds: float) -> int:
    bucket = round(math.log(max(seconds, SHORTEST) / SHORTEST, GROWTH))
    return 1 << 8 * COUNT.size * bucket


def pack(histogram: int) -> bytes:
    buckets = math.ceil(histogram.bit_length() / 8 / COUNT.size)
    return histogram.to_bytes(buckets * COUNT.size, "little")


def unpack(packed: bytes) -> int:
    return int.from_bytes(packed, "little")


def percentile(histogram: int, percent: int) -> float:
    """By nearest rank, and within 5%. It is 0 without any call."""
    ranks = list(itertools.accumulate(count for (count,) in COUNT.iter_unpack(pack(histogram))))
    return SHORTEST * GROWTH ** bisect.bisect_left(ranks, ranks[-1] * percent / 100) if ranks else 0
